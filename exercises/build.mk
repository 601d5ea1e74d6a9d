# The course: make exercise, make check and make solution, and the guests that it uses.

SCRATCH ?= scratch

$(eval $(call guest_program,$(BUILD)/guests/drill.elf,exercises/drill.c))
$(eval $(call guest_program,$(BUILD)/guests/tally.elf,exercises/tally/guest.c))
PRODUCTS += $(BUILD)/guests/drill.elf $(BUILD)/guests/tally.elf
TIDY_user += exercises/drill.c $(wildcard exercises/tally/*.c)

.PHONY: exercise check solution
ifneq ($(filter exercise check solution,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

exercise check solution: export N := $(N)
exercise check solution: export SCRATCH := $(SCRATCH)
exercise check solution: export BUILD := $(BUILD)

# Standard output is left to the script, so that a solution can be piped into patch.
exercise check solution:
	@groups=$$(exercises/course.sh needs) && $(NEED) build run course $$groups >&2
	@$(MAKE) $(JOBS) $$(exercises/course.sh goals) >&2
	@exercises/course.sh $@
