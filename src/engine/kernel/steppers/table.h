// The first of these that accepts a plan runs it.
#ifndef SGD_KERNEL_STEPPERS_TABLE_H
#define SGD_KERNEL_STEPPERS_TABLE_H

#include "direct.h"
#include "general.h"
#include "layered.h"
#include "lone.h"
#include "margin.h"
#include "sparse.h"

static const Stepper steppers[] = {
    {"lone", lone_covers, lone_suits, lone_memory, .step = lone_step},
    {"margin", margin_covers, margin_suits, .step = margin_step},
    {"direct", direct_covers, direct_suits, direct_memory, .step = direct_step},
    {"sparse", sparse_covers, sparse_suits, sparse_memory, sparse_step,
     sparse_settle, sparse_cost},
    {"layered", layered_covers, layered_suits, layered_memory, layered_step,
     .settle = layered_settle},
    {"general", general_covers, .memory = general_memory, .step = general_step},
    {0}};

#endif
