# `make coverage` builds the lab and the unit tests again, with gcov's counters, in a folder of their
# own. All that runs inside a machine comes from the ordinary build.

COVERAGE_FLAGS := OPTIMISE='-O0 --coverage' LDFLAGS=--coverage SANITISE=--coverage
COVERAGE_NEEDS = products arm-products nested-products linux-products \
	$(filter-out $(UNIT_TESTS) $(FUZZ_PRODUCTS),$(TEST_PRODUCTS))
COVERAGE_PRODUCTS = $(patsubst $(BUILD)/%,$(BUILD)/coverage/%,$(BUILD)/airlock $(UNIT_TESTS))
