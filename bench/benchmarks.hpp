// Each prints its tables to standard output.
#pragma once

namespace bench {

void proximity();
void bullet_frame();
void bullet_scale();

}  // namespace bench
