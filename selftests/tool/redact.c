// SPDX-License-Identifier: GPL-2.0
/* A filter that gives an exact report the made-up addresses of a default one, and no more. */
#include <unistd.h>

#include "tools/report/report.h"

#define MAX_ADDRESSES	4096

static bool is_address(const char *name, json_object *value)
{
	return !strncmp(json_object_get_string(value), "0x", 2) &&
	       strcmp(name, "layout.percpu_offset_at");
}

static void redact(json_object *inputs)
{
	static u64 numbers[MAX_ADDRESSES], *addresses[MAX_ADDRESSES];
	json_object *start = json_object_object_get(inputs, "arena_start");
	size_t count = 0;
	char text[32];

	json_object_object_foreach(inputs, name, value) {
		if (is_address(name, value) && count < MAX_ADDRESSES) {
			numbers[count] = strtoull(json_object_get_string(value), NULL, 0);
			addresses[count] = &numbers[count];
			count++;
		}
	}
	disguise_addresses(addresses, count, strtoull(json_object_get_string(start), NULL, 0),
			   json_object_get_int(json_object_object_get(inputs, "arena_size")));
	count = 0;
	json_object_object_foreach(inputs, same_name, real) {
		if (is_address(same_name, real) && count < MAX_ADDRESSES) {
			snprintf(text, sizeof(text), "%#llx", numbers[count++]);
			json_object_set_string(real, text);
		}
	}
}

int main(void)
{
	json_object *report = json_object_from_fd(STDIN_FILENO);
	json_object *programs = json_object_object_get(report, "programs");

	for (size_t i = 0; i < json_object_array_length(programs); i++)
		redact(json_object_object_get(json_object_array_get_idx(programs, i), "inputs"));
	return json_object_to_fd(STDOUT_FILENO, report, JSON_C_TO_STRING_PRETTY);
}
