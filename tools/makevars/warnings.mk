CFLAGS = -O2 -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Werror
