/* Finished slices on disk, so that a killed check can go on. Nothing here can fail a check: at worst it starts afresh.
 */
#pragma once

#include "checks/scan/encoder.h"

typedef struct Checkpoint Checkpoint;

/* NULL if the request keeps none. The others take NULL, and then do nothing. */
Checkpoint *checkpoint_open(const Pass *pass);
void checkpoint_free(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_free)

/* A `name` is any bytes that stand for what is kept. */
void checkpoint_save_cuts(const Checkpoint *checkpoint, const GString *name, const GString *cuts);
bool checkpoint_load_cuts(const Checkpoint *checkpoint, const GString *name, GString *cuts);
void checkpoint_save_slice(const Checkpoint *checkpoint, const GString *name, const Harvest *harvest);
bool checkpoint_load_slice(const Checkpoint *checkpoint, const GString *name, Harvest *harvest);

void checkpoint_remove(const Checkpoint *checkpoint);
