#include "lab/analysis/doubt.h"

#define NO_CONTROL "No predictor could have been steered: "

const char *const doubt_texts[DOUBT_COUNT] = {
    [DOUBT_NO_ROUNDS] = "No round ended after the victim's indirect branch had run on its CPU.",
    [DOUBT_RETURN] = "The victim is a return, and the model covers only indirect jumps and calls.",
    [DOUBT_FEW_ROUNDS] = "The interval is too wide; more rounds may settle it.",
    [DOUBT_DEPTH] =
        "Only bounds on the history's depth are known, and the verdict may turn between them; "
        "the command calibrate measures it on that CPU.",
    [DOUBT_FLAT_LOOP] =
        "The verdict rests on a flat loop, with no call between its turns, and this CPU "
        "may not record one in its history.",
    [DOUBT_UNTRAINED] = NO_CONTROL "nothing was trained toward T0 or T1.",
    [DOUBT_WRONG_ADDRESS] =
        NO_CONTROL "the branch that was trained is not at the victim's address.",
    [DOUBT_WRONG_TARGET] =
        NO_CONTROL "the training never took a branch at the victim's address to T1.",
    [DOUBT_OTHER_CORE] = NO_CONTROL "the training ran on a CPU that the trace does not call the "
                                    "victim's SMT sibling.",
    [DOUBT_IGNORES_BIT] = NO_CONTROL
    "the training does not follow the round's bit, as far back as any history reaches.",
    [DOUBT_ONE_BIT] = NO_CONTROL "every round had the same bit.",
};
