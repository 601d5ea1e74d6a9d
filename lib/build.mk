# Freestanding code with more than one user. Each program links the parts that it needs.

LIB_BASE := lib/format.c lib/string.c
LIB_POLICY := $(wildcard lib/policy/*.c)
LIB_HOSTED := $(wildcard lib/*/*.c) lib/format.c

UNIT_SOURCES += $(LIB_HOSTED)
TIDY_user += $(LIB_BASE) $(wildcard lib/formats/*.c) $(LIB_POLICY)
TIDY_host += $(wildcard lib/measure/*.c)
