# The program that measures Linux KVM. It runs inside the machine that `make nested` prepares.

NESTED_PRODUCTS += $(BUILD)/nested/peer
TIDY_host += lab/peer/main.c

$(BUILD)/nested/peer: $(call objects,host,lab/peer/main.c lab/peer/guest.asm)
	$(call say,LD) $(CC) -static -s $^ -o $@
