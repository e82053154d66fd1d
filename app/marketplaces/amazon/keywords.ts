import type { Message } from '../../contract/text.ts';
import { ofAmazon } from './uploads/messages.ts';

export const MAX_KEYWORD = { characters: 80, words: 10 };
const NOT_ALLOWED = /[^\p{sc=Latin}\d\u3000-\u30ff\u4e00-\u9fff\p{scx=Deva}\p{scx=Taml}\p{scx=Arab} ®&\\[\]'".+-]/u;

/** Why Amazon Ads would not take the text as a new keyword, by its published "keyword character constraints". */
export function keywordProblem(text: string): Message | undefined {
  const [character] = NOT_ALLOWED.exec(text) ?? [];
  if (character) return ofAmazon.keywordCharacter({ character });
  if (text.split('"').length % 2 === 0) return ofAmazon.keywordQuotes();
  if (/^\.|\.$/.test(text)) return ofAmazon.keywordStop();
  return /(^| )[-+]|[-+]( |$)/.test(text) ? ofAmazon.keywordSign() : undefined;
}
