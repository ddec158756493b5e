# Read after the configured Makefile by scripts/fuzz, which gives FUZZ_DIR.
FUZZ_CC = clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES = $(filter-out common/slurmdbd/%,$(filter %.c,$(common_libjobeff_a_SOURCES))) \
	$(addprefix reader/,field_set.c filter.c human.c options.c suggestion.c where.c \
		where_value.c window.c) \
	tests/fuzz/importing.c

.SECONDARY:

$(FUZZ_DIR)/%.o: %.c
	$(MKDIR_P) $(@D)
	$(FUZZ_CC) -MMD -MP $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS) -c -o $@ $<

$(FUZZ_DIR)/%_fuzz: $(FUZZ_DIR)/tests/fuzz/%_fuzz.o $(FUZZ_SOURCES:%.c=$(FUZZ_DIR)/%.o)
	$(FUZZ_CC) -o $@ $^ $(filter-out %.a,$(LDADD))

-include $(wildcard $(FUZZ_DIR)/*/*.d $(FUZZ_DIR)/*/*/*.d)
