// Making elements. Text enters the page only through these, as text nodes and never as markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

const INK = '#1b1f24';
const GREY = '#5a626b';
const RULE = '#d0d5db';
const ALARM = '#a82a00';
const PICTURE_WIDTH = 1200;

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {Child[]} children @returns {T}
 */
function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, String(value));
    element.append(...children);
    return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
    return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} name @param {number} height @param {Child[]} children */
function picture(name, height, ...children) {
    return svg('svg', {
        viewBox: `0 0 ${PICTURE_WIDTH} ${height}`,
        role: 'img',
        'aria-label': name,
        'font-family': 'system-ui, sans-serif',
        'font-size': 14,
        fill: INK,
    },
               ...children);
}

/** @param {number} value */
function tidy(value) {
    return Math.round(value * 10) / 10;
}

/** @param {number} x @param {number} y @param {string} text @param {Attributes} [style] */
function label(x, y, text, style) {
    return svg('text', {x: tidy(x), y: tidy(y), ...style}, text);
}

/**
 * @param {number} x @param {number} y @param {number} width @param {number} height
 * @param {Attributes} style
 */
function box(x, y, width, height, style) {
    return svg('rect', {x: tidy(x), y: tidy(y), width: tidy(width), height, ...style});
}

/** @param {number[][]} points @param {Attributes} [style] */
function stroke(points, style) {
    const list = points.map(point => point.map(tidy).join(',')).join(' ');
    return svg('polyline', {points: list, fill: 'none', stroke: INK, ...style});
}

const CENTRED = {
    'text-anchor': 'middle'
};
const RIGHT_ALIGNED = {
    'text-anchor': 'end'
};
const BOLD = {
    'font-weight': 'bold'
};

/** @param {string} text @param {boolean} pressed @param {() => void} action */
function toggle(text, pressed, action) {
    const button = html('button', {'aria-pressed': String(pressed)}, text);
    button.addEventListener('click', action);
    return button;
}

/**
 * Replaces a row of toggles, and keeps the keyboard's place.
 * @param {string} id @param {Child[]} children
 */
function setToggles(id, children) {
    const focused = [...byId(id).children].indexOf(/** @type {Element} */ (document.activeElement));
    byId(id).replaceChildren(...children);
    /** @type {HTMLElement | undefined} */ (byId(id).children[focused])?.focus();
}
