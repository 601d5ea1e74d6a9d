LAB_OWN := $(wildcard lab/*.c lab/*/*.c)
# The lab checks options and files with the very code that will meet them in the machine.
LAB_SHARED := $(wildcard hv/policy/*.c) $(BOOT_PURE) vmm-user/multiboot_image.c lib/elf.c lib/format.c

include lab/engine/qemu_plugin/build.mk

PRODUCTS += $(BUILD)/airlock
UNIT_SOURCES += $(filter-out lab/main.c,$(LAB_OWN))
TIDY_host += $(LAB_OWN)

$(BUILD)/airlock: $(call objects,host,$(LAB_OWN) $(LAB_SHARED))
	$(call say,LD) $(CC) $(LDFLAGS) $^ -ljansson -lm -o $@
