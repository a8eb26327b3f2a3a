CC = clang
CFLAGS = -O2 -Wall -Wextra -Wpedantic -Werror
