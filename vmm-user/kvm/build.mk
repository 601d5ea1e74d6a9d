# The victim device as an ordinary Linux process, for `airlock audit`. It is not position
# independent, because the attacker needs RAM at the victim's addresses.

KVM_VMM_OWN := $(wildcard vmm-user/kvm/*.c vmm-user/kvm/*.asm)
KVM_VMM_SHARED := $(wildcard vmm-user/victim*.c vmm-user/victim*.asm vmm-user/probe*.c) \
	$(addprefix vmm-user/,bus.c calls.c exit_port.c guest_memory.c x86/loading.c x86/multiboot.c \
	x86/cpu/flat_mode.c x86/cpu/guest_pc.c) \
	$(addprefix lib/,format.c policy/trainings.c formats/elf.c formats/foreign.c \
	formats/multiboot_image.c formats/placement.c)

PRODUCTS += $(BUILD)/audit/vmm
TIDY_host += $(filter %.c,$(KVM_VMM_OWN))

$(BUILD)/audit/vmm: $(call objects,host,$(KVM_VMM_OWN) $(KVM_VMM_SHARED))
	$(call say,LD) $(CC) -no-pie -Wl,-z,now $^ -o $@
