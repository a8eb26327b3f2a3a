CC = gcc -fsanitize=address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all
CFLAGS = -g -O2 -fno-omit-frame-pointer
