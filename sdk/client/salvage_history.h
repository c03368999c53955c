#ifndef TILLONCE_CLIENT_SALVAGE_HISTORY_H
#define TILLONCE_CLIENT_SALVAGE_HISTORY_H

#include "../history/file.h"

#include <tillonce/salvage.h>

// The second half of tillonce_salvage(), whose result it gives. `journal` is the first half's: OK
// or SOUND. After SOUND, `kept` gets the path of the history's original, if there is one.
tillonce_error tl_salvage_history(const tillonce_config *config, tillonce_error journal,
                                  tillonce_salvage_report *report,
                                  char kept[TL_HISTORY_NAME_BYTES]);

#endif
