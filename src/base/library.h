/* Libraries that only some logs need are loaded when one does: linking them would cost every run 4 ms.
 *
 *     #define ZIP_FUNCTIONS(X) X(zip_open) X(zip_fread)
 *     struct libzip { ZIP_FUNCTIONS(AS_FUNCTION_POINTER) } zip;
 *     LOAD_LIBRARY("libzip.so.4", ZIP_FUNCTIONS, &zip, err) && zip.zip_open(...)
 */
#pragma once

#include "base/error.h"

#define AS_FUNCTION_POINTER(name) __typeof__(name) *name;
#define AS_FUNCTION_NAME(name) #name,
#define LOAD_LIBRARY(file, functions, table, err) \
    library_load(file, (const char *const[]){functions(AS_FUNCTION_NAME) NULL}, table, err)

/* Fills `table`, a struct of function pointers in the order of `names`. The library stays loaded. */
bool library_load(const char *file, const char *const *names, void *table, struct error *err);
