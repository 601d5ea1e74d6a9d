# What `airlock audit` runs inside the Linux that it boots, beside the VMM and the attacker.

AUDITOR_SOURCES := $(wildcard lab/audit/inside/*.c)
PRODUCTS += $(BUILD)/audit/auditor
TIDY_host += $(AUDITOR_SOURCES)

$(BUILD)/audit/auditor: $(call objects,host,$(AUDITOR_SOURCES))
	$(call say,LD) $(CC) $^ -o $@
