WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wundef -Wvla $(WERROR)

AM_CPPFLAGS = -include config.h $(SLURM_CFLAGS) \
	-DRECORDER_PATH='"$(sbindir)/jobeff-recorder"' \
	-DCOURIER_PATH='"$(sbindir)/jobeff-courier"' \
	-DDEFAULT_STORE_DIR='"$(storedir)"' \
	-DSOURCE_DIR='"$(srcdir)"' \
	-DSLURM_CONF_DIR='"$(slurmconfdir)"'
AM_CFLAGS = -std=gnu11 $(WARNINGS) $(SANITIZERS) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	$(GLIB_CFLAGS) $(SQLITE_CFLAGS) $(JSONC_CFLAGS) $(ZLIB_CFLAGS) \
	$(MUNGE_CFLAGS) $(LIBPQ_CFLAGS) $(CUNIT_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed -Wl,--export-dynamic-symbol=slurmdbd_msg_type_2_str
LDADD = common/libjobeff.a $(SLURM_LIBS) $(SQLITE_LIBS) $(JSONC_LIBS) $(ZLIB_LIBS) \
	$(MUNGE_LIBS) $(GLIB_LIBS) -lm

PLUGIN_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC -fvisibility=hidden

noinst_LIBRARIES = common/libjobeff.a
common_libjobeff_a_SOURCES = \
	common/conf_file.c common/conf_file.h \
	common/error.c common/error.h \
	common/formulas.c common/formulas.h \
	common/hostlist.c common/hostlist.h \
	common/job_id.c common/job_id.h \
	common/json.c common/json.h \
	common/overlap.c common/overlap.h \
	common/record.c common/record.h \
	common/run.c common/run.h \
	common/settings.c common/settings.h \
	common/site.c common/site.h \
	common/slurm_compat.h \
	common/state.c common/state.h \
	common/totals.c common/totals.h \
	common/tres.c common/tres.h \
	common/version.h \
	common/import/cells.c common/import/cells.h \
	common/import/columns.c common/import/columns.h \
	common/import/gather.c common/import/gather.h \
	common/import/import.c common/import/import.h \
	common/import/input.c common/import/input.h \
	common/import/json_job.c common/import/json_job.h \
	common/import/layout.c common/import/layout.h \
	common/import/log_lines.c \
	common/import/pieces.c common/import/pieces.h \
	common/import/resizes.c common/import/resizes.h \
	common/import/row_to_run.c common/import/row_to_run.h \
	common/import/sacct_json.c \
	common/import/sacct_text.c \
	common/import/values.c common/import/values.h \
	common/nodes/merge.c common/nodes/merge.h \
	common/nodes/per_node.c common/nodes/per_node.h \
	common/nodes/signing.c common/nodes/signing.h \
	common/nodes/summary.c common/nodes/summary.h \
	common/nodes/timeline.c common/nodes/timeline.h \
	common/slurmdbd/client.c common/slurmdbd/client.h \
	common/slurmdbd/convert.c common/slurmdbd/convert.h \
	common/slurmdbd/names.c common/slurmdbd/names.h \
	common/slurmdbd/nodes.c common/slurmdbd/nodes.h \
	common/slurmdbd/question.c common/slurmdbd/question.h \
	common/slurmdbd/walk.c common/slurmdbd/walk.h \
	common/store/checkpointer.c common/store/checkpointer.h \
	common/store/database.c common/store/database.h \
	common/store/directory.c \
	common/store/feed.c common/store/feed.h \
	common/store/gpu_types.c common/store/gpu_types.h \
	common/store/heartbeat.c common/store/heartbeat.h \
	common/store/identity.c common/store/identity.h \
	common/store/insert.c common/store/insert.h \
	common/store/log.c common/store/log.h \
	common/store/prune.c common/store/prune.h \
	common/store/put.c \
	common/store/query.c common/store/query.h \
	common/store/rollup_groups.c common/store/rollup_groups.h \
	common/store/rollup_layout.h \
	common/store/rollup_read.c common/store/rollup_read.h \
	common/store/rollup_rows.c common/store/rollup_rows.h \
	common/store/rollup_write.c common/store/rollup_write.h \
	common/store/rows.c common/store/rows.h \
	common/store/schema.c common/store/schema.h \
	common/store/sqlite.c common/store/sqlite.h \
	common/store/store.c common/store/store.h \
	common/store/summaries.c common/store/summaries.h \
	common/store/postgres/connection.h

if HAVE_LIBPQ
common_libjobeff_a_SOURCES += \
	common/store/postgres/connection.c \
	common/store/postgres/dialect.c common/store/postgres/dialect.h \
	common/store/postgres/libpq.c common/store/postgres/libpq.h \
	common/store/postgres/session.c common/store/postgres/session.h \
	common/store/postgres/statement.c common/store/postgres/statement.h
else
common_libjobeff_a_SOURCES += common/store/postgres/absent.c
endif

# Built as a program: it needs neither libtool's .la file nor a version in its name.
slurmplugin_PROGRAMS = plugin/jobcomp/jobcomp_jobeff.so
plugin_jobcomp_jobcomp_jobeff_so_SOURCES = \
	plugin/spawn.c plugin/spawn.h \
	plugin/jobcomp/jobcomp_jobeff.c \
	plugin/jobcomp/notice.h \
	plugin/jobcomp/queue.c plugin/jobcomp/queue.h \
	plugin/jobcomp/relay.c plugin/jobcomp/relay.h \
	plugin/jobcomp/supervisor.c plugin/jobcomp/supervisor.h
plugin_jobcomp_jobcomp_jobeff_so_CFLAGS = $(PLUGIN_CFLAGS)
plugin_jobcomp_jobcomp_jobeff_so_LDFLAGS = -shared -Wl,-z,lazy
plugin_jobcomp_jobcomp_jobeff_so_LDADD =

sbin_PROGRAMS = plugin/recorder/jobeff-recorder
plugin_recorder_jobeff_recorder_SOURCES = \
	plugin/recorder/inbox.c plugin/recorder/inbox.h \
	plugin/recorder/listener.c plugin/recorder/listener.h \
	plugin/recorder/loop.c plugin/recorder/loop.h \
	plugin/recorder/main.c \
	plugin/recorder/mirror.c plugin/recorder/mirror.h \
	plugin/recorder/node_feed.c plugin/recorder/node_feed.h \
	plugin/recorder/patience.c plugin/recorder/patience.h \
	plugin/recorder/port.c plugin/recorder/port.h \
	plugin/recorder/say.c plugin/recorder/say.h \
	plugin/recorder/sweep.c plugin/recorder/sweep.h \
	plugin/recorder/tenancy.c plugin/recorder/tenancy.h \
	plugin/recorder/waiting.c plugin/recorder/waiting.h

if HAVE_MUNGE
slurmplugin_PROGRAMS += plugin/spank/spank_jobeff.so
sbin_PROGRAMS += plugin/courier/jobeff-courier
endif
plugin_spank_spank_jobeff_so_SOURCES = \
	plugin/listing.h \
	plugin/spawn.c plugin/spawn.h \
	plugin/spool.c plugin/spool.h \
	common/nodes/summary.c common/nodes/summary.h \
	common/nodes/timeline.c common/nodes/timeline.h \
	plugin/spank/arguments.c plugin/spank/arguments.h \
	plugin/spank/census.c plugin/spank/census.h \
	plugin/spank/cgroup.c plugin/spank/cgroup.h \
	plugin/spank/cpuacct.c plugin/spank/cpuacct.h \
	plugin/spank/dispatch.c plugin/spank/dispatch.h \
	plugin/spank/files.c plugin/spank/files.h \
	plugin/spank/gpu_set.h \
	plugin/spank/gpu_watch.c plugin/spank/gpu_watch.h \
	plugin/spank/job.c plugin/spank/job.h \
	plugin/spank/ledger.c plugin/spank/ledger.h \
	plugin/spank/log.h \
	plugin/spank/memory.c plugin/spank/memory.h \
	plugin/spank/memory_stat.c plugin/spank/memory_stat.h \
	plugin/spank/nvml.c plugin/spank/nvml.h \
	plugin/spank/sampler.c plugin/spank/sampler.h \
	plugin/spank/schedule.c plugin/spank/schedule.h \
	plugin/spank/spank_jobeff.c \
	plugin/spank/step.c plugin/spank/step.h \
	plugin/spank/tally.c plugin/spank/tally.h \
	plugin/spank/worker.c plugin/spank/worker.h
plugin_spank_spank_jobeff_so_CFLAGS = $(PLUGIN_CFLAGS)
# Never unloaded, since a thread may be stuck in NVML.
plugin_spank_spank_jobeff_so_LDFLAGS = -shared -Wl,-z,lazy -Wl,-z,nodelete
plugin_spank_spank_jobeff_so_LDADD = -lm

plugin_courier_jobeff_courier_SOURCES = \
	plugin/listing.h \
	plugin/spool.c plugin/spool.h \
	plugin/courier/delivery.c plugin/courier/delivery.h \
	plugin/courier/main.c \
	plugin/courier/rounds.c plugin/courier/rounds.h

bin_PROGRAMS = reader/jobeff
reader_jobeff_SOURCES = \
	reader/advise.c \
	reader/backfill.c reader/backfill.h \
	reader/commands.h \
	reader/delimited.c reader/delimited.h \
	reader/distribution.c reader/distribution.h \
	reader/feed_health.c reader/feed_health.h \
	reader/field_set.c reader/field_set.h \
	reader/file_import.c reader/file_import.h \
	reader/filter.c reader/filter.h \
	reader/health.c reader/health.h \
	reader/human.c reader/human.h \
	reader/import.c \
	reader/list.c \
	reader/live.c reader/live.h \
	reader/main.c \
	reader/node_health.c reader/node_health.h \
	reader/options.c reader/options.h \
	reader/output.c reader/output.h \
	reader/progress.c reader/progress.h \
	reader/prometheus.c reader/prometheus.h \
	reader/prune.c \
	reader/report.c \
	reader/show.c \
	reader/show_array.c reader/show_array.h \
	reader/show_job.c reader/show_job.h \
	reader/show_nodes.c reader/show_nodes.h \
	reader/show_run.c reader/show_run.h \
	reader/slurm_settings.c reader/slurm_settings.h \
	reader/source.c reader/source.h \
	reader/sparkline.c reader/sparkline.h \
	reader/start_advice.c reader/start_advice.h \
	reader/status.c \
	reader/suggestion.c reader/suggestion.h \
	reader/table.c reader/table.h \
	reader/where.c reader/where.h \
	reader/where_value.c reader/where_value.h \
	reader/window.c reader/window.h \
	reader/writer.c reader/writer.h \
	reader/advice/advice.c reader/advice/advice.h \
	reader/advice/compute_rules.c \
	reader/advice/history.c reader/advice/history.h \
	reader/advice/memory_rules.c \
	reader/advice/rules.h \
	reader/advice/search.c reader/advice/search.h \
	reader/advice/time_rules.c \
	reader/advice/wording.c reader/advice/wording.h \
	reader/html/assets.c reader/html/assets.h \
	reader/html/content.c reader/html/content.h \
	reader/html/page.c reader/html/page.h \
	reader/report/details.c reader/report/details.h \
	reader/report/metrics.c reader/report/metrics.h \
	reader/report/peaks.c \
	reader/report/percentiles.c \
	reader/report/period.c reader/report/period.h \
	reader/report/plan.c reader/report/plan.h \
	reader/report/row.c reader/report/row.h \
	reader/report/summary.c reader/report/summary.h \
	reader/report/worst.c

# The assembler puts these into the reader.
HTML_ASSETS = reader/html/page.css reader/html/page.js vendor/uplot/LICENSE \
	vendor/uplot/uPlot.iife.min.js vendor/uplot/uPlot.min.css
reader/html/assets.$(OBJEXT): $(HTML_ASSETS)

if HAVE_CUNIT
check_PROGRAMS = tests/unit/unit-tests
tests_unit_unit_tests_SOURCES = \
	plugin/spank/cgroup.c plugin/spank/cgroup.h \
	plugin/spank/files.c plugin/spank/files.h \
	plugin/spank/ledger.c plugin/spank/ledger.h \
	plugin/spank/memory.c plugin/spank/memory.h \
	plugin/spank/memory_stat.c plugin/spank/memory_stat.h \
	plugin/spank/tally.c plugin/spank/tally.h \
	tests/unit/formulas_property_test.c \
	tests/unit/formulas_test.c \
	tests/unit/main.c \
	tests/unit/memory_test.c \
	tests/unit/merge_test.c \
	tests/unit/store_test.c \
	tests/unit/tally_test.c \
	tests/unit/unit.h
tests_unit_unit_tests_LDADD = $(LDADD) $(CUNIT_LIBS)

check-local: $(check_PROGRAMS)
	tests/unit/unit-tests
else
check-local:
	@echo "make check needs libcunit1-dev (Debian, Ubuntu) or CUnit-devel (RPM)" >&2; exit 1
endif

include docs/man/man.am
include etc/install.am

# For scripts/lint, which gives the files.
tidy:
	clang-tidy --quiet $(FILES) -- $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS)
