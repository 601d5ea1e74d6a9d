# What goes inside a Linux machine. Only `make nested` and `make audit` fetch the kernel.

INIT_SOURCES := $(wildcard lab/engine/linux_inside/*.c)
PRODUCTS += $(addprefix $(BUILD)/nested/,init rom.bin)
NESTED_PRODUCTS += $(BUILD)/nested/vmlinuz
TIDY_host += $(INIT_SOURCES)

# The flavour for virtual machines has few drivers and light compression, so it boots soonest.
$(BUILD)/nested/vmlinuz:
	@lab/packaging/unpack-kernel.sh --strip $(@D) linux-image-cloud-amd64 kvm-intel kvm-amd

$(BUILD)/nested/init: $(call objects,host,$(INIT_SOURCES))
	$(call say,LD) $(CC) -s $^ -o $@

$(BUILD)/nested/rom.bin: lab/engine/linux_inside/rom.asm
	$(call say,NASM) $(NASM) $(NASM_FLAGS) -f bin $< -o $@
