# The course: make exercise, make check and make solution.

SCRATCH ?= scratch

.PHONY: exercise check solution
ifneq ($(filter exercise check solution,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

exercise check solution: export N := $(N)
exercise check solution: export SCRATCH := $(SCRATCH)
exercise check solution: export BUILD := $(BUILD)

# Standard output is left to the script, so that a solution can be piped into patch.
exercise check solution:
	@groups=$$(docs/course/exercises/course.sh needs) && $(NEED) build run course $$groups >&2
	@$(MAKE) $(JOBS) $$(docs/course/exercises/course.sh goals) >&2
	@docs/course/exercises/course.sh $@
