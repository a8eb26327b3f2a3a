// Whatever comes in several kinds is an entry of a table. Each entry begins
// with its name, and the last has none.
#ifndef SGD_SUPPORT_ENTRIES_H
#define SGD_SUPPORT_ENTRIES_H

#include <stddef.h>
#include <string.h>

// The entry of that name, or NULL.
#define FIND_ENTRY(table, name) find_entry(table, sizeof *(table), name)

static inline const void *find_entry(const void *table, size_t entry_size,
                                     const char *name) {
  for (const char *entry = table;; entry += entry_size) {
    const char *entry_name = NULL;
    memcpy(&entry_name, entry, sizeof entry_name);
    if (!entry_name || strcmp(entry_name, name) == 0) {
      return entry_name ? entry : NULL;
    }
  }
}

#endif
