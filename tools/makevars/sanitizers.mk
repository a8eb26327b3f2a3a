CC = gcc -fsanitize=address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all
CFLAGS = -g -O1 -fno-omit-frame-pointer
