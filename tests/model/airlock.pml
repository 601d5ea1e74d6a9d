/*
 * The pending flag and the copy of SPEC_CTRL, on two CPUs, for the Spin model checker. It is a model
 * of hv/run.c, hv/scheduler.c and the assembly code in hv/x86/, and is not derived from them: it checks their
 * design under legacy IBRS, and the traces check the code.
 *
 * Each CPU has two guests. An NMI may come between any two steps, and runs to its end. Defining one of
 * the BUG_ names plants that mistake.
 */

#define CPUS 2

#ifdef BUG_ONE_FLAG
#define FLAG pending[0]
#else
#define FLAG pending[me]
#endif

/* What the hypervisor keeps. */
bool pending[CPUS];
bool copy[CPUS];

/* What the hardware does, and the hypervisor cannot see. */
bool msr[CPUS];     /* SPEC_CTRL.IBRS */
bool shielded[CPUS]; /* it was written, and nothing less privileged has run since */
bool trained[CPUS];  /* a guest has run since the last flush */

inline write_msr(value) {
    msr[me] = value;
    shielded[me] = value
}

/* What any C code needs, since it returns. */
inline take_return() {
    assert(shielded[me])
}

/* trap_entry, when it goes back into ring 0. */
inline maybe_nmi() {
    if
    :: skip
    :: d_step {
        saved = copy[me];
#ifndef BUG_NMI_WITHOUT_IBRS
        copy[me] = true;
        write_msr(true);
#endif
        take_return();
        copy[me] = saved;
        write_msr(saved);
        saved = false
    }
    fi
}

inline set_spec_ctrl(new) {
    maybe_nmi();
#ifdef BUG_COPY_LAST
    write_msr(new);
    maybe_nmi();
    copy[me] = new;
#else
    copy[me] = new;
    maybe_nmi();
    write_msr(new);
#endif
    maybe_nmi();
    assert(copy[me] == new && msr[me] == new)
}

active [CPUS] proctype cpu()
{
    byte me = _pid;
    bool saved;
    bool running;      /* which of the two threads */
    bool in_loop[2];   /* it was interrupted in its guest, and is parked in run_guest */

    set_spec_ctrl(true);

to_ring3:
    maybe_nmi();
    if
    :: FLAG ->
        take_return();
        trained[me] = false;
        maybe_nmi();
        FLAG = false
    :: else
    fi;
    set_spec_ctrl(false);

    /* Ring 3, until a call, an interrupt or an NMI. */
    assert(!trained[me] && !msr[me]);
    shielded[me] = false;
    set_spec_ctrl(true);
    take_return();
    if
    :: goto to_ring3
    :: goto scheduler
    :: goto run_guest
    fi;

run_guest:
    FLAG = true;
enter:
    /* The guest has its own value, and every write of it exits. */
    if
    :: set_spec_ctrl(false)
    :: skip
    fi;
    trained[me] = true;
    shielded[me] = false;
#ifdef BUG_EXIT_TRUSTS_COPY
    if
    :: !copy[me] -> set_spec_ctrl(true)
    :: else
    fi;
#else
    set_spec_ctrl(true);
#endif
    take_return();
    if
    :: goto enter
    :: goto to_ring3
    :: in_loop[running] = true
    fi;

scheduler:
    do
    :: /* Idle or offline. */
        set_spec_ctrl(false);
#ifndef BUG_IDLE_FORGETS
        set_spec_ctrl(true);
#endif
        take_return()
    :: running = !running
    :: break
    od;
    if
    :: in_loop[running] ->
        in_loop[running] = false;
#ifdef BUG_FLAG_SET_ONCE
        goto enter
#else
        goto run_guest
#endif
    :: else -> goto to_ring3
    fi
}
