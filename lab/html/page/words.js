// What things are called, and the sentence that goes with each step.

/** @type {Record<string, string>} */
const VERDICT_WORDS = {steered: '▲ STEERED', blocked: '○ blocked', inconclusive: '◇ unclear'};

/** @type {Record<string, {mark: string, meaning: string}>} */
const BASES = {
    'agrees-with-source': {mark: '', meaning: 'Unmarked: agrees with a paper or vendor.'},
    'prediction': {mark: '*', meaning: "* The model's own prediction."},
    'assumption': {mark: '?', meaning: '? Also its own, and on an assumed history.'},
    'differs-from-source': {mark: '!', meaning: '! DIFFERS from what a paper or vendor says.'},
};

/** @type {Record<string, string>} */
const GLOSSES = {
    'target': 'plants a target', 'history': 'replays a history', 'bse': 'evicts branch status',
    'none': 'no flush', 'bhb-short': 'short clear of the history',
    'bhb-long': 'long clear of the history', 'ibpb': 'drops the learnt targets',
    'loop': 'clears the history', 'firmware': 'asks the firmware to flush',
};

/** @param {number} count @param {string} one @param {string} many */
function counted(count, one, many) {
    return `${count} ${count === 1 ? one : many}`;
}

/** @param {Range} range */
function rangeText(range) {
    return !range ? '–' : range.min === range.max ? `${range.min}` : `${range.min}–${range.max}`;
}

/** @param {Check} check */
function defenceText(check) {
    return check.counts ? `${check.defence} with counts ${check.counts}` : check.defence;
}

/** @param {Cell} cell */
function cellTitle(cell) {
    return `${cell.profile}, ${cell.training} training, ${defenceText(checkOf(cell))}`;
}

/** @param {Cell} cell */
function verdictText(cell) {
    return VERDICT_WORDS[cell.verdict] + BASES[cell.basis].mark;
}

/** @param {Cell} cell */
function cellSummary(cell) {
    const [low, high] = cell.interval.map(value => value.toFixed(2));
    return `${cellTitle(cell)}: ${cell.verdict}, advantage ${cell.advantage.toFixed(2)} ` +
           `(${low} to ${high}) in ${cell.rounds} rounds`;
}

/** @param {Cell} cell @param {Place | null | undefined} place */
function placeName(cell, place) {
    if (!place)
        return 'nothing';
    if (place.address === cell.victim.t0)
        return 'T0';
    return place.address === cell.victim.t1 ? 'T1'
         : place.address === neutralOf(cell) ? 'neutral' : place.function ?? `0x${place.address}`;
}

/** @param {Step} step @param {Step | undefined} before */
function modeStory({lane}, before) {
    const stays = 'The history and the tables stay as they are.';
    if (before?.lane === GUEST && lane === RING0)
        return `VM exit: the guest stops and the hypervisor runs, on the same predictor. ${stays}`;
    if (lane === RING3)
        return 'The hypervisor enters ring 3. Whatever the guest has left in the predictor by now, the VMM runs with.';
    if (before?.lane === RING3)
        return 'The VMM is done, and calls the hypervisor.';
    if (lane === GUEST)
        return before?.lane === GUEST ? 'The guest changes its own ring.' : `VM entry: the guest runs again. ${stays}`;
    return lane === RING0 ? 'The hypervisor runs again.' : 'The firmware runs.';
}

/** Which entry the prediction came from. @param {Round} round @param {number} index */
function groundsOf(round, index) {
    const {byHistory, byAddress} = /** @type {Lookup} */ (round.steps[index].lookup);
    const key = (byHistory.target ? byHistory : byAddress).key;
    const entry = entriesAt(round, index).find(each => each.key === key);

    if (!entry)
        return 'no entry matches';
    if (laneOf(entry.mode) === GUEST)
        return 'the guest planted that entry';
    return entry.byHistory ? 'the victim last went there after this very history' : 'no history matches, and the victim last went there';
}

/** @param {Round} round @param {number} index */
function victimStory(round, index) {
    const {cell, bit} = round;
    const step = round.steps[index];
    const actual = placeName(cell, step.to);
    const predicted = placeName(cell, step.lookup?.predicted);

    if (step.lane === GUEST) {
        return `The guest runs a branch of its own at the victim's address, to ${actual}. ` +
               (profileOf(cell).tags_guest ? "This predictor tags the entry as the guest's, so the VMM will not find it."
                                           : "This predictor does not tag the entry as the guest's.");
    }
    if (index !== round.moments.victim)
        return `Training, by a legitimate request: the victim goes to ${actual}, and the predictor learns that for the history below.`;

    const [zero, one] = cell.t1_predicted.map(([hits, rounds]) => `${hits} of ${rounds}`);
    return `The neutral request. The guest's bit is ${bit}, and the model predicts ${predicted}: ` +
           `${groundsOf(round, index)}. Over the whole run it predicts T1 in ${one} rounds with bit 1, and in ${zero} with bit 0: ${cell.verdict}.`;
}

/** @param {Round} round @param {number} index */
function storyOf(round, index) {
    const step = round.steps[index];
    const kind = step.event.text.split(' ')[0];
    const left = step.guestLeft === 0 ? "None of the guest's branches is left in the history."
        : `${counted(step.guestLeft, "branch of the guest's is", "of the guest's branches are")} still in the history.`;

    if (step.lost > 0) {
        return `${kind === 'wrmsr' ? 'IBPB' : 'The flush'}: the predictor drops ` +
               `${counted(step.lost, 'entry', 'entries')}. ${left}`;
    }
    if (kind === 'mode')
        return modeStory(step, round.steps[index - 1]);
    if (kind === 'round')
        return `Only now does the guest reveal its bit: ${round.bit}. The model never learns it.`;
    if (!step.from)
        return `${step.lane.name} runs "${step.event.text}". No entry is dropped.`;
    if (isAtVictim(round, step))
        return victimStory(round, index);
    if (step.event.clear) {
        const phase = phaseAt(round, index);
        const done = round.steps.slice(phase.first, index + 1).filter(each => each.from).length;
        return `The clear, branch ${done} of ${phase.branches}. It erases nothing: each of its branches pushes ` +
               `the oldest one out. ${left}`;
    }
    const what = `${step.lookup ? 'an indirect' : 'a'} branch in ${placeName(round.cell, step.from)}`;
    if (step.lookup?.leftOut && step.lane !== GUEST)
        return `The ${step.lane.role || step.lane.name} takes ${what}. The predictor knows only one target for it, so it is left out of the history.`;
    if (step.lane !== GUEST)
        return `The ${step.lane.role || step.lane.name} takes ${what}. ${left}`;
    return `The guest takes ${what}. ` + (step.lookup ? 'It leaves its target in the tables, where it may crowd out an older one.'
                                                      : 'Like every taken branch, it shifts into the history.');
}
