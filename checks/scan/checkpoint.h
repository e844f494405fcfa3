/*
 * Finished slices on disk, so that a check that was killed or interrupted can resume. They belong to that one check:
 * see CheckRequest.resume_dir. Nothing here can fail a check; at worst it starts afresh.
 */
#pragma once

#include "checks/scan/encoder.h"

typedef struct Checkpoint Checkpoint;

/*
 * Deletes what any other check of this table and partition left. NULL if the request keeps no slices, or they would
 * hold a masked value; the functions below take NULL, and then do nothing.
 */
Checkpoint *checkpoint_open(const Pass *pass);
void checkpoint_free(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_free)

/* `name` is any bytes that tell this item from the check's others. Loading is false if it is absent, old or damaged. */
void checkpoint_save_cuts(const Checkpoint *checkpoint, const GString *name, const GString *cuts);
bool checkpoint_load_cuts(const Checkpoint *checkpoint, const GString *name, GString *cuts);
void checkpoint_save_slice(const Checkpoint *checkpoint, const GString *name, const ScanOutput *output);
bool checkpoint_load_slice(const Checkpoint *checkpoint, const GString *name, ScanOutput *output);

/* For a check that has ended, in a verdict or an error: deletes all that is saved for its table and partition. */
void checkpoint_discard(const CheckRequest *request);
