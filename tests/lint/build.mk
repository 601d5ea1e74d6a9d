# What `make lint` checks. A build.mk puts each of its C files in a list TIDY_FLAVOUR, so that
# clang-tidy sees the file with the flags that it is built with.

TIDY_FLAVOURS := hv efi user host arm armhv armefi

# $(call sources_named,PATTERN). Any folder with an obj/ in it is some build's.
SOURCE_FOLDERS := abi boot docs guest hv lab lib tests vmm-user
sources_named = $(sort $(shell find $(SOURCE_FOLDERS) -type d \( -path tests/released/abi -o \
	-exec test {} -ef "$$TMPDIR" -o -d {}/obj \; \) -prune -o -name '$(1)' -print))

TIDY_LISTED = $(foreach flavour,$(TIDY_FLAVOURS),$(TIDY_$(flavour)))
TIDY_UNLISTED = $(filter-out $(TIDY_LISTED),$(call sources_named,*.c))
TIDY_GOALS := $(foreach flavour,$(TIDY_FLAVOURS),$(sort $(TIDY_$(flavour):%=tidy-$(flavour)/%)))
LINT_GOALS := $(addprefix lint-,format includes javascript python shell engines lists) $(TIDY_GOALS)

.PHONY: lint-all $(LINT_GOALS)

lint-all: $(LINT_GOALS)

lint-format:
	@clang-format --dry-run -Werror $(call sources_named,*.[ch]) $(call sources_named,*.js)

lint-includes:
	@tests/lint/includes.py $(foreach ending,[chS] asm inc,$(call sources_named,*.$(ending)))

lint-javascript:
	@tests/lint/javascript.sh $(call sources_named,*.js)

lint-python:
	@pyflakes3 $(call sources_named,*.py)
	@mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy \
		$(filter-out tests/e2e/%,$(call sources_named,*.py))

lint-shell:
	@shellcheck --external-sources .ci/run $(call sources_named,*.sh) \
		$(call sources_named,*.bash) $(call sources_named,*.bats)

lint-engines:
	@tests/lint/engines.sh $(wildcard tests/*/*.bats tests/*/*.bash tests/hostile/*.sh)

lint-lists:
	@$(if $(TIDY_UNLISTED),echo 'In no TIDY_ list of a build.mk: $(TIDY_UNLISTED)' >&2; exit 1)

# A clean file still makes clang-tidy count the warnings that it hid, so only failures are shown.
define tidy_rule
$(filter tidy-$(1)/%,$(TIDY_GOALS)): tidy-$(1)/%:
	@findings=$$$$(clang-tidy --quiet $$* -- $$(FLAGS_$(1)) $$(TIDY_TARGET_$(1)) 2>&1) || { echo "$$$$findings"; exit 1; }
endef
$(foreach flavour,$(TIDY_FLAVOURS),$(eval $(call tidy_rule,$(flavour))))
