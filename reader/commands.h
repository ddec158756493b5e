/* The subcommands, each in a file of its name. */
#pragma once

#include "reader/options.h"

bool command_advise(const struct options *options, GError **error);
bool command_report(const struct options *options, GError **error);
bool command_import(const struct options *options, GError **error);
bool command_list(const struct options *options, GError **error);
bool command_prune(const struct options *options, GError **error);
bool command_show(const struct options *options, GError **error);
bool command_status(const struct options *options, GError **error);
