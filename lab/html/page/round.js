// The view of one round: which it is, where in it we are, and how to move.

const PLAY_MILLISECONDS = 40;

/**
 * @type {{cell?: Cell, round: Round | null, lanes?: ReturnType<typeof drawLanes>, index: number,
 *     timer: number}}
 */
const shown = {
    round: null,
    index: 0,
    timer: 0
};

const slider = /** @type {HTMLInputElement} */ (byId('slider'));

/** @param {number} wanted */
function goTo(wanted) {
    const round = shown.round;
    if (!round)
        return;
    const index = shown.index = Math.max(0, Math.min(wanted, round.steps.length - 1));

    shown.lanes?.moveTo(index);
    slider.value = String(index + 1);
    byId('position').textContent = `${index + 1} of ${round.steps.length}`;
    byId('story').textContent = storyOf(round, index);
    byId('register').replaceChildren(drawRegister(round, round.steps[index]));
    showPanels(round, index);
}

/** @param {boolean} playing */
function setPlaying(playing) {
    clearInterval(shown.timer);
    shown.timer = playing ? setInterval(playStep, PLAY_MILLISECONDS) : 0;
    byId('play').children[1].textContent = playing ? 'Pause' : 'Play';
    byId('story').setAttribute('aria-live', playing ? 'off' : 'polite');
}

/** Playing stops wherever there is something to explain. */
function playStep() {
    goTo(shown.index + 1);
    const round = shown.round;
    if (!round || shown.index === round.steps.length - 1 ||
        isAtVictim(round, round.steps[shown.index]))
        stopAt(shown.index);
}

/**
 * Goes there, and puts the place in the address bar.
 * @param {number} index
 */
function stopAt(index) {
    setPlaying(false);
    goTo(index);
    rememberPlace();
}

/**
 * The stops of a lecture: the ends of the phases, and each step with a flag.
 * @param {number} direction
 */
function goToPhase(direction) {
    const round = shown.round;
    if (!round)
        return;
    const stops =
        [...round.steps.keys()].filter(index => phaseAt(round, index).end === index + 1 ||
                                                flagOf(round, round.steps[index], index) !== '');
    stopAt(direction > 0 ? stops.find(index => index > shown.index) ?? shown.index
                         : stops.filter(index => index < shown.index).at(-1) ?? 0);
}

/** @param {string} name */
function goToMoment(name) {
    const index = shown.round?.moments[name] ?? -1;
    if (index >= 0)
        stopAt(index);
}

/**
 * Keeps the distance to the victim's branch, so that the two rounds can be compared there.
 * @param {number} bit
 */
function switchBit(bit) {
    const {cell, round, index} = shown;
    if (!cell?.shown[bit] || !round)
        return;
    openRound(cell, bit);
    stopAt(index === 0 ? 0 : index - round.moments.victim + (shown.round?.moments.victim ?? 0));
}

/** @param {Cell} cell @param {number} bit */
function openRound(cell, bit) {
    const round = shown.round = roundOf(cell, bit);

    shown.cell = cell;
    nameLanes(profileOf(cell).architecture);
    byId('round-title')
        .replaceChildren(`${cellTitle(cell)} `,
                         html('span', {class: `verdict ${cell.verdict}`, title: cellSummary(cell)},
                              verdictText(cell)));
    const bits = cell.shown.flatMap((stored, each) => {
        const predicted = stored && placeName(cell, decidingStep(stored).lookup?.predicted);
        const text = `Bit ${each}: predicts ${predicted}`;
        return stored ? [toggle(text, each === bit, () => switchBit(each))] : [];
    });
    setToggles('bits', [html('kbd', {title: 'The key B changes the bit'}, 'B'), ...bits]);
    byId('round').hidden = byId('bits').hidden = !round;
    byId('no-round').hidden = round !== null;
    byId('no-round').textContent =
        cell.stibp !== undefined ? 'A round shows one CPU, and this training ran on two.'
                                 : `This run has no round to show: none reached the victim within ${
                                       DATA.max_steps} steps.`;
    if (!round)
        return;

    shown.lanes = drawLanes(round);
    byId('lanes').replaceChildren(shown.lanes.element);
    byId('go-flush').toggleAttribute('disabled', round.moments.flush < 0);
    slider.max = String(round.steps.length);
}

function savePoster() {
    if (!shown.round)
        return;
    const address =
        `data:image/svg+xml,${encodeURIComponent(drawPoster(shown.round, shown.index))}`;
    html('a', {href: address, download: 'airlock-round.svg'}).click();
}

/**
 * Each has a key, and most have a button. @type {{keys: string[], button?: string, act: () =>
 * void}[]}
 */
const ROUND_ACTIONS = [
    {keys: ['arrowleft'], button: 'previous', act: () => stopAt(shown.index - 1)},
    {keys: ['arrowright'], button: 'next', act: () => stopAt(shown.index + 1)},
    {keys: ['pageup', '['], button: 'previous-phase', act: () => goToPhase(-1)},
    {keys: ['pagedown', ']'], button: 'next-phase', act: () => goToPhase(1)},
    {keys: ['home'], act: () => stopAt(0)},
    {keys: ['end'], act: () => stopAt(Infinity)},
    {keys: ['p'], button: 'play', act: () => shown.timer ? stopAt(shown.index) : setPlaying(true)},
    {keys: ['e'], button: 'go-exit', act: () => goToMoment('exit')},
    {keys: ['f'], button: 'go-flush', act: () => goToMoment('flush')},
    {keys: ['v'], button: 'go-victim', act: () => goToMoment('victim')},
    {keys: ['b'], act: () => switchBit(1 - (shown.round?.bit ?? 0))},
    {keys: ['s'], button: 'save', act: savePoster},
];

function wireRound() {
    for (const {button, act} of ROUND_ACTIONS) {
        if (button)
            byId(button).addEventListener('click', act);
    }
    slider.addEventListener('input', () => stopAt(slider.valueAsNumber - 1));
    byId('lanes').addEventListener('click', event => {
        const area = shown.lanes?.element.getBoundingClientRect();
        if (shown.lanes && area)
            stopAt(shown.lanes.stepAt((event.clientX - area.left) / area.width * PICTURE_WIDTH));
    });
}
