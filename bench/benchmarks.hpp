// Each prints its tables to standard output.
#pragma once

namespace bench {

void proximity();
void bullet_frame();
void bullet_scale();
void seekers_ladder();
void job_overheads();
void background_and_idle();
void sorting();
void hash_maps();
void entities();
void snapshots();

}  // namespace bench
