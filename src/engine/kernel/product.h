// Matrix products in every lane, a tile at a time, with the tile in registers.
//
// An entry's terms are added in order, whichever tile holds it. So equal rows
// give equal results, and terms of 0 change nothing.
#ifndef SGD_KERNEL_PRODUCT_H
#define SGD_KERNEL_PRODUCT_H

#include "vector.h"

// A tile is TILE_DOWN vectors by TILE_ACROSS columns. AVX-512 has 32 registers,
// and the others 16.
enum { TILE_DOWN = VECTOR_BYTES == 64 ? 4 : 2, TILE_ACROSS = 4 };

// Entry (i, j) is at[i * down + j * across].
typedef struct {
  Lanes *at;
  ptrdiff_t down, across;
} Matrix;

// The right factor is a Matrix, or plain numbers that all lanes share.
typedef enum { BY_LANES, BY_COLUMNS, BY_ROWS } Factor;

// c <- keep c + a b. If `keep` is 0, c is not read.
typedef struct {
  Matrix c, a, b;
  int height, width, depth; // c is height x width, and a is height x depth
  double keep;
  Factor factor;
  const double *const *shared; // the columns or the rows of b, in its place
  int skipped;                 // entries at the start of each of those rows
  // What to fetch meanwhile. By default that is the next row of a, and of c.
  const Lanes *ahead[2];
} Product;

INLINE Lanes *entry_at(Matrix matrix, int i, int j) {
  return matrix.at + i * matrix.down + j * matrix.across;
}

INLINE Matrix transposed(Matrix matrix) {
  return (Matrix){matrix.at, matrix.across, matrix.down};
}

// Constants, so that each form of tile is compiled apart. A tall tile has one
// vector from each of TILE_DOWN rows of a, which share every load of b. Any
// other has TILE_DOWN vectors of one row.
typedef struct {
  Factor factor;
  bool is_tall;
  int columns;
} Form;

// Vector s of a tile that begins at vector v of row i.
INLINE Vector *tile_vector(Matrix matrix, Form form, int i, int j, int v,
                           int s) {
  return form.is_tall ? &AT(*entry_at(matrix, i + s, j), v)
                      : &AT(*entry_at(matrix, i, j), v + s);
}

INLINE Vector right_factor(const Product *p, Form form, int k, int j, int v) {
  switch (form.factor) {
  case BY_COLUMNS:
    return splat(p->shared[j][k]);
  case BY_ROWS:
    return splat((p->shared[k] + p->skipped)[j]);
  default:
    return AT(*entry_at(p->b, k, j), v);
  }
}

// A large first layer comes from main memory. At this pace, a page of 32 rows
// fetches a weight for each one that it uses.
INLINE void fetch_ahead(const char **ahead, Form form) {
  REPEAT(i, (int)form.factor) {
    __builtin_prefetch(ahead[i], 0, 2);
    ahead[i] += TILE_DOWN * TILE_ACROSS * VECTOR_BYTES / 32;
  }
}

INLINE void multiply_tile(const Product *p, Form form, int i, int j, int v,
                          const char **ahead) {
  Vector sums[TILE_ACROSS][TILE_DOWN] = {{{0}}};
  if (p->keep != 0) {
    REPEAT(t, form.columns) {
      REPEAT(s, TILE_DOWN) {
        sums[t][s] = p->keep * *tile_vector(p->c, form, i, j + t, v, s);
      }
    }
  }
  for (int k = 0; k < p->depth; k++) {
    if (form.columns > 1) {
      fetch_ahead(ahead, form);
    }
    REPEAT(t, form.columns) {
      REPEAT(s, TILE_DOWN) {
        sums[t][s] += *tile_vector(p->a, form, i, k, v, s) *
                      right_factor(p, form, k, j + t, form.is_tall ? v : v + s);
      }
    }
  }
  const Matrix c = p->c; // a copy cannot alias the sums
  REPEAT(t, form.columns) {
    REPEAT(s, TILE_DOWN) { *tile_vector(c, form, i, j + t, v, s) = sums[t][s]; }
  }
}

// The tiles that begin in row i of c.
INLINE void multiply_strip(const Product *p, Factor factor, bool is_tall,
                           int i) {
  const int vectors = is_tall ? 1 : TILE_DOWN;
  const char *ahead[] = {
      (const char *)(p->ahead[0] ? p->ahead[0] : entry_at(p->a, i + 1, 0)),
      (const char *)(p->ahead[1] ? p->ahead[1] : entry_at(p->c, i + 1, 0))};
  int j = 0;
  for (; j + TILE_ACROSS <= p->width; j += TILE_ACROSS) {
    for (int v = 0; v < VECTORS; v += vectors) {
      multiply_tile(p, (Form){factor, is_tall, TILE_ACROSS}, i, j, v, ahead);
    }
  }
  for (; j < p->width; j++) {
    for (int v = 0; v < VECTORS; v += vectors) {
      multiply_tile(p, (Form){factor, is_tall, 1}, i, j, v, ahead);
    }
  }
}

KERNEL void multiply(const Product *p) {
  for (int i = 0; i < p->height; i++) {
    if (p->factor == BY_COLUMNS) {
      multiply_strip(p, BY_COLUMNS, false, i);
    } else if (p->factor == BY_ROWS) {
      multiply_strip(p, BY_ROWS, false, i);
    } else if (i + TILE_DOWN <= p->height) {
      multiply_strip(p, BY_LANES, true, i);
      i += TILE_DOWN - 1;
    } else {
      multiply_strip(p, BY_LANES, false, i);
    }
  }
}

#endif
