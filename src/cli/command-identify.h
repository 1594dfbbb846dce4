/* The report of `identify` on one mapping, for other commands to print too. */
#pragma once

#include "analysis/identify.h"
#include "cli/cli.h"

/* To standard output. Without @all_names, a few of each family. */
void ts_identity_print(const TsIdentity *identity, bool all_names);

/* Adds "cute", "names" and the rest to the object that @json has open. */
void ts_identity_add_json(JsonBuilder *json, const TsIdentity *identity);
