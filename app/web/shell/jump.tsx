import { Search, SquarePen, Store } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { storeMatches } from '../stores/store-picker.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { places } from './places.ts';

const MAX_CHOICES = 12;

export function Jump(): ReactNode {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const listen = (event: globalThis.KeyboardEvent): void => {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
      event.preventDefault();
      setOpen(true);
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, []);
  return (
    <>
      <Button tone="quiet" icon={Search} label={t('jump.open')} onClick={() => setOpen(true)} />
      {open && <JumpDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function JumpDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const stores = useApi('listStores', {}).data ?? [];
  const pages = [{ href: '/tasks/new', label: 'task.new', icon: SquarePen } as const, ...places];
  const found = [
    ...pages
      .map((page) => ({ ...page, label: t(page.label) }))
      .filter(({ label }) => label.toLowerCase().includes(text.toLowerCase())),
    ...stores
      .filter((store) => storeMatches(store, text))
      .map(({ slug, name }) => ({ href: `/stores/${slug}`, label: name, icon: Store })),
  ].slice(0, MAX_CHOICES);
  const search = { href: `/tasks?search=${encodeURIComponent(text)}`, label: t('jump.search', { text }), icon: Search };
  const choices = text ? [...found, search] : found;
  const go = (index: number): void => {
    onClose();
    navigate(choices[index]?.href ?? '/');
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (step) setActive((active + step + choices.length) % choices.length);
    else go(active);
  };
  return (
    <Dialog title={t('jump.title')} onClose={onClose}>
      <input
        role="combobox"
        aria-label={t('jump.hint')}
        aria-expanded
        aria-controls="jump"
        aria-activedescendant={`jump-${active}`}
        placeholder={t('jump.hint')}
        maxLength={200}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          setText(event.target.value);
          setActive(0);
        }}
      />
      <div id="jump" className="menu" role="listbox" aria-label={t('jump.title')}>
        {choices.map(({ href, label, icon: Icon }, index) => (
          <div key={href} id={`jump-${index}`} role="option" aria-selected={index === active} onClick={() => go(index)}>
            <Icon /> <span className="clip">{label}</span>
          </div>
        ))}
      </div>
    </Dialog>
  );
}
