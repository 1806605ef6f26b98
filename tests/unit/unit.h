/* Unit tests. Each runs under a guard, in the folder tests/, with a fresh arena as its state. */
#pragma once

#include "base/buf.h"

#include <setjmp.h>

#include <cmocka.h>
#undef fail /* ours sets an error */

int arena_setup(void **state);
int arena_teardown(void **state);

#define UNIT(test) cmocka_unit_test_setup_teardown(test, arena_setup, arena_teardown)
#define assert_str(got, expected) assert_string_equal(str_or(str_copy(*state, got), "(absent)").at, expected)

int run_base_tests(void);
int run_json_tests(void);
int run_load_tests(void);
