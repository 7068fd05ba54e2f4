// What the page is built from.
import { type Content, markup, type Markup } from './markup.js';

export function card(id: string, title: string, content: Content): Markup {
  return markup`<section id="${id}"><h2>${title}</h2>${content}</section>`;
}

export function none(text = 'None'): Markup {
  return markup`<p class="none">${text}</p>`;
}

/** Keys and values, each of which wraps. */
export function pairs(entries: Iterable<readonly [string, Content]>): Markup {
  const rows = Array.from(entries, ([key, value]) => markup`<tr><td>${key}</td><td>${value}</td></tr>`);
  return rows.length === 0 ? none() : markup`<table class="pairs"><tbody>${rows}</tbody></table>`;
}

export function table(headings: readonly string[], rows: Content): Markup {
  const cells = headings.map((heading) => markup`<th>${heading}</th>`);
  return markup`<table><thead><tr>${cells}</tr></thead><tbody>${rows}</tbody></table>`;
}

export function clockTime(time: number): string {
  return new Date(time).toLocaleTimeString('en-GB');
}

/** A small chart of figures that are not negative, oldest first. */
export function sparkline(figures: readonly number[]): Content {
  if (figures.length < 2) return '';
  const highest = Math.max(1, ...figures);
  const last = figures.length - 1;
  const points = figures.map((figure, index) => `${index},${(1 - figure / highest).toFixed(2)}`).join(' ');
  return markup`<svg class="sparkline" viewBox="0 0 ${last} 1" preserveAspectRatio="none" aria-hidden="true">
    <polygon points="0,1 ${points} ${last},1"/>
  </svg>`;
}
