ARM_GUEST_RUNTIME := guest/arm64/start.S guest/arm64/runtime.c guest/runtime/options.c \
	guest/runtime/print.c $(LIB_BASE)

# $(eval $(call arm_guest,OUTPUT,SOURCES))
define arm_guest
$(1): guest/arm64/guest.ld $(call objects,arm,$(2) $(ARM_GUEST_RUNTIME))
	$$(call say,LD) $$(ARM_LINK) -T $$^ -o $$@
endef

$(eval $(call arm_guest,$(ARM)/guests/hello.elf,guest/hello.c))
$(eval $(call arm_guest,$(ARM)/guests/echo.elf,guest/echo.c))
$(eval $(call arm_guest,$(ARM)/guests/bench.elf,guest/arm64/bench.c))
$(eval $(call arm_guest,$(ARM)/guests/attacker.elf,guest/arm64/attacker.c guest/arm64/branches.S \
	guest/attacker/options.c guest/attacker/trainer.c lib/policy/trainings.c))

ARM_PRODUCTS += $(patsubst %,$(ARM)/guests/%.elf,hello echo bench attacker)
TIDY_arm += $(wildcard guest/arm64/*.c)

ARM_PRODUCTS += $(ARM)/guests/spin.bin
$(ARM)/guests/spin.bin: $(call objects,arm,guest/arm64/spin.S)
	$(call say,BIN) $(ARM_OBJCOPY) -O binary -j .text $< $@
