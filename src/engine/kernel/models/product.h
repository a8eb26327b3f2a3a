// Matrix products in every lane, a tile at a time, with the tile in registers.
//
// An entry's terms are added in order, whichever tile holds it. So equal rows
// give equal results, and terms of 0 change nothing.
#ifndef SGD_KERNEL_MODELS_PRODUCT_H
#define SGD_KERNEL_MODELS_PRODUCT_H

#include "kernel/vector.h"

#include <string.h>

// A tile is TILE_DOWN vectors by TILE_ACROSS columns, and a band BAND_DEPTH
// terms of a sum. AVX-512 has 32 registers. AVX2 has 16, of which it can give
// 12 to the tile, and its processors have smaller caches.
#if VECTOR_BYTES == 64
enum { TILE_DOWN = 4, TILE_ACROSS = 4, BAND_DEPTH = 256 };
#elif VECTOR_BYTES == 32
enum { TILE_DOWN = 4, TILE_ACROSS = 3, BAND_DEPTH = 64 };
#else
enum { TILE_DOWN = 2, TILE_ACROSS = 4, BAND_DEPTH = 256 };
#endif

// Entry (i, j) is at[i * down + j * across].
typedef struct {
  Lanes *at;
  ptrdiff_t down, across;
} Matrix;

// The right factor is a Matrix, or plain numbers that all lanes share. Those
// come as whole columns, or in the panels of fill_panels().
typedef enum { BY_LANES, BY_COLUMNS, BY_PANELS } Factor;

// c <- keep c + a b. If `keep` is 0, c is not read.
typedef struct {
  Matrix c, a, b;
  int height, width, depth; // c is height x width, and a is height x depth
  double keep;
  Factor factor;
  const double *const *columns; // of b, in its place
  int skipped;                  // entries at the start of each of those
  const double *panels;         // or these
  // What to fetch meanwhile. By default that is what follows the row of a,
  // and the next row of c.
  const Lanes *ahead[2];
} Product;

INLINE Lanes *entry_at(Matrix matrix, int i, int j) {
  return matrix.at + i * matrix.down + j * matrix.across;
}

INLINE Matrix transposed(Matrix matrix) {
  return (Matrix){matrix.at, matrix.across, matrix.down};
}

// The rows of a table lie far apart, and a tile reads a few numbers of each. A
// panel holds those side by side: the next TILE_ACROSS numbers of every row.
KERNEL void fill_panels(double *panels, const double *const *rows, int count,
                        int width) {
  int j = 0;
  for (; j + TILE_ACROSS <= width; j += TILE_ACROSS) {
    for (int k = 0; k < count; k++, panels += TILE_ACROSS) {
      memcpy(panels, rows[k] + j, TILE_ACROSS * sizeof(double));
    }
  }
  for (int t = 0; j + t < width; t++) {
    for (int k = 0; k < count; k++) {
      panels[k * TILE_ACROSS + t] = rows[k][j + t];
    }
  }
}

// Constants, so that each form of tile is compiled apart. A tall tile has one
// vector from each of TILE_DOWN rows of a, which share every load of b. Any
// other has TILE_DOWN vectors of one row.
typedef struct {
  Factor factor;
  bool is_tall;
  int columns;
} Form;

// The distance between the vectors that a tile takes from one column.
INLINE ptrdiff_t tile_step(Matrix matrix, Form form) {
  return form.is_tall ? matrix.down * VECTORS : 1;
}

typedef struct {
  Vector sums[TILE_ACROSS][TILE_DOWN];
} Tile;

// The first layer's products stream through weights that no cache can hold. At
// this pace, a page of 32 rows fetches one weight for each that it uses.
INLINE void fetch_ahead(const char **ahead, Form form) {
  enum { PACE = TILE_DOWN * TILE_ACROSS * VECTOR_BYTES / 32 };
  if (form.factor == BY_COLUMNS) {
    __builtin_prefetch(ahead[0] += PACE, 0, 2);
  } else if (form.factor == BY_PANELS) {
    REPEAT(i, 2) { __builtin_prefetch(ahead[i] += PACE, 0, 3); }
  }
}

// The start of column t of the tile that begins in column j of b, unless that
// is a Matrix.
INLINE const double *shared_column(const Product *p, Form form, int j, int t) {
  if (form.factor == BY_PANELS) {
    const ptrdiff_t within = form.columns == 1 ? j % TILE_ACROSS : 0;
    return p->panels + (j - within) * p->depth + within + t;
  }
  return form.factor == BY_COLUMNS ? p->columns[j + t] + p->skipped : NULL;
}

// For a tile whose first vector is v of entry (i, j).
INLINE void add_terms(Tile *tile, const Product p, Form form, int i, int j,
                      int v, const char **ahead) {
  const double *columns[TILE_ACROSS];
  REPEAT(t, form.columns) { columns[t] = shared_column(&p, form, j, t); }
  const ptrdiff_t down = form.factor == BY_PANELS ? TILE_ACROSS : 1;
  const Vector *a = &AT(*entry_at(p.a, i, 0), v);
  for (ptrdiff_t k = 0; k < p.depth; k++, a += p.a.across * VECTORS) {
    if (form.columns > 1) {
      fetch_ahead(ahead, form);
    }
    REPEAT(t, form.columns) {
      REPEAT(s, TILE_DOWN) {
        const Vector left = a[s * tile_step(p.a, form)];
        if (form.factor != BY_LANES) {
          tile->sums[t][s] += left * columns[t][k * down];
        } else {
          const Vector *b = &AT(*entry_at(p.b, 0, j + t), v);
          tile->sums[t][s] +=
              left * b[k * p.b.down * VECTORS + (form.is_tall ? 0 : s)];
        }
      }
    }
  }
}

INLINE void multiply_tile(const Product *p, Form form, int i, int j, int v,
                          const char **ahead) {
  const ptrdiff_t down = tile_step(p->c, form);
  const ptrdiff_t across = p->c.across * VECTORS;
  Vector *c = &AT(*entry_at(p->c, i, j), v);
  Tile tile = {0};
  if (p->keep != 0) {
    const Vector *column = c;
    REPEAT(t, form.columns) {
      REPEAT(s, TILE_DOWN) { tile.sums[t][s] = p->keep * column[s * down]; }
      column += across;
    }
  }
  add_terms(&tile, *p, form, i, j, v, ahead);
  REPEAT(t, form.columns) {
    REPEAT(s, TILE_DOWN) { c[s * down] = tile.sums[t][s]; }
    c += across;
  }
}

// The tiles that begin in row i of c.
INLINE void multiply_strip(const Product *p, Factor factor, bool is_tall,
                           int i) {
  const int vectors = is_tall ? 1 : TILE_DOWN;
  const char *ahead[] = {
      (const char *)(p->ahead[0] ? p->ahead[0] : entry_at(p->a, i, p->depth)),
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

// Every tile of a strip reads the same row of a. A long one is taken in bands,
// which stay in a near cache.
INLINE void multiply_bands(Product band, int i) {
  int left = band.depth;
  do {
    band.depth = smaller(left, BAND_DEPTH);
    multiply_strip(&band, BY_COLUMNS, false, i);
    band.a.at = entry_at(band.a, 0, band.depth);
    band.skipped += band.depth;
    band.keep = 1;
    left -= band.depth;
  } while (left > 0);
}

KERNEL void multiply(const Product *p) {
  for (int i = 0; i < p->height; i++) {
    if (p->factor == BY_COLUMNS) {
      multiply_bands(*p, i);
    } else if (p->factor == BY_PANELS) {
      multiply_strip(p, BY_PANELS, false, i);
    } else if (i + TILE_DOWN <= p->height) {
      multiply_strip(p, BY_LANES, true, i);
      i += TILE_DOWN - 1;
    } else {
      multiply_strip(p, BY_LANES, false, i);
    }
  }
}

#endif
