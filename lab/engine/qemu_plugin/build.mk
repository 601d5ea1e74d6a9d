PRODUCTS += $(BUILD)/qemu-bytes.so
TIDY_host += lab/engine/qemu_plugin/bytes.c

$(BUILD)/qemu-bytes.so: lab/engine/qemu_plugin/bytes.c rules.mk
	$(call say,CC) $(CC) $(FLAGS_host) $(OPTIMISE) -fPIC -shared $< -o $@
