# R's own flags, less the debugging symbols, with every warning an error.
CFLAGS += -g0 -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Werror
