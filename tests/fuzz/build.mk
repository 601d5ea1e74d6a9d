# Each tests/fuzz/NAME.c is one libFuzzer program, which starts from the files in seeds/NAME/.
# As with a unit test, it may replace a whole file of the archive by defining its functions.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ := $(BUILD)/tests/fuzz
FUZZ_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
FUZZ_UNUSED := hv/% lab/bench/% lab/commands/% lab/debug/% lab/idle/% vmm-user/victim%
FUZZ_SOURCES := $(filter-out $(FUZZ_UNUSED),$(UNIT_SOURCES)) vmm-user/arm64/pl011.c
FUZZ_SEEDS := $(patsubst tests/fuzz/%.asm,$(FUZZ)/%,$(wildcard tests/fuzz/seeds/*/*.asm)) \
	$(patsubst tests/fuzz/%.txt,$(FUZZ)/%,$(wildcard tests/fuzz/seeds/*/*.txt)) \
	$(addprefix $(FUZZ)/seeds/image/,address-fields bzimage pvh) $(FUZZ)/seeds/text/utf-16
FUZZ_PRODUCTS := $(FUZZ_PROGRAMS) $(FUZZ_SEEDS)

TEST_PRODUCTS += $(if $(AIRLOCK_SLOW_TESTS),$(FUZZ_PRODUCTS))
TIDY_host += $(wildcard tests/fuzz/*.c)

FLAGS_fuzz := $(FLAGS_unit) -fsanitize=fuzzer-no-link
$(eval $(call flavour_rules,fuzz))
$(BUILD)/obj/fuzz/%: override CC = $(FUZZ_CC)
$(BUILD)/obj/fuzz/%: override OPTIMISE = -O1 -gline-tables-only

$(FUZZ).a: $(call objects,fuzz,$(sort $(FUZZ_SOURCES)))
	$(call say,AR) rm -f $@ && $(AR) rcs $@ $^

$(FUZZ_PROGRAMS): $(FUZZ)/%: $(BUILD)/obj/fuzz/tests/fuzz/%.c.o $(FUZZ).a
	$(call say,LD) $(FUZZ_CC) $(SANITISE) -fsanitize=fuzzer $^ -lcmocka $(LAB_LIBRARIES) -o $@

$(FUZZ)/seeds/%: tests/fuzz/seeds/%.asm $(wildcard tests/fuzz/seeds/*/*.inc)
	$(call say,NASM) $(NASM) $(NASM_FLAGS) -f bin $< -o $@

$(FUZZ)/seeds/%: tests/fuzz/seeds/%.txt
	$(call say,COPY) cp $< $@

$(FUZZ)/seeds/image/%: $(BUILD)/tests/guests/%.bin
	$(call say,COPY) cp $< $@

$(FUZZ)/seeds/text/utf-16: tests/fuzz/seeds/text/config.txt
	$(call say,GEN) iconv -f UTF-8 -t UTF-16 $< >$@
