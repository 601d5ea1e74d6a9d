# The core serves every architecture. The victim's probe and branch are written for x86.
VMM_CORE := $(filter-out vmm-user/victim% vmm-user/probe%,$(wildcard vmm-user/*.c))
VMM_SOURCES := $(wildcard vmm-user/*.c vmm-user/*.asm vmm-user/x86/*.c vmm-user/x86/*/*.c \
	vmm-user/virtio/*.c)

PRODUCTS += $(BUILD)/vmm.elf
TIDY_user += $(filter %.c,$(VMM_SOURCES))
UNIT_SOURCES += $(filter-out vmm-user/victim%,$(filter %.c,$(VMM_SOURCES)))

$(BUILD)/vmm.elf: vmm-user/vmm.ld \
		$(call objects,user,$(VMM_SOURCES) lib/elf.c lib/format.c lib/string.c)
	$(call say,LD) $(LINK_BARE) -T $^ -o $@
