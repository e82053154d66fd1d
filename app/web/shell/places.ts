import { BookOpen, Inbox, ListChecks, Settings, Store } from 'lucide-react';

export const places = [
  { href: '/', label: 'nav.home', icon: Inbox },
  { href: '/tasks', label: 'nav.tasks', icon: ListChecks },
  { href: '/stores', label: 'nav.stores', icon: Store },
  { href: '/skills', label: 'nav.skills', icon: BookOpen },
  { href: '/settings', label: 'nav.settings', icon: Settings },
] as const;
