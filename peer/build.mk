# The program that measures Linux KVM. It runs inside the machine that `make nested` prepares.

NESTED_PRODUCTS += $(BUILD)/nested/peer
TIDY_host += peer/main.c

$(BUILD)/nested/peer: $(call objects,host,peer/main.c peer/guest.asm)
	$(call say,LD) $(CC) -static -s $^ -o $@
