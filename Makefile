# make          build everything into build/
# make demo     install what is missing, then run the attack/defence demo
# make test     install what is missing, then run every test
# make lint     formatting, static analysis and shell checks
#
# Each folder lists its own sources in a build.mk.

BUILD ?= build
PARTS := $(wildcard hv boot vmm-user guest lab tests/unit tests/guests tests/vmms)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

include scripts/rules.mk
-include $(PARTS:%=%/build.mk)

all: $(PRODUCTS)

clean:
	rm -rf $(BUILD)
