export interface Region {
  /** Null for a shop that sells anywhere, in one currency. */
  country: string | null;
  currency: string;
  /** The standard rate, where the country has one. */
  taxRate?: number | null;
  /** The platform's own id for the region. */
  id?: string;
  host?: string;
  /** The time zone of its reports' days, where that is known. */
  zone?: string;
  /** For ads, where the platform publishes them. */
  limits?: { minBid: number; maxBid: number; minBudget: number; maxBudget: number };
}

/** The part of a marketplace that an upload file depends on. */
export interface UploadTarget extends Region {
  code: string;
  platform: { id: string; regions: Region[] | 'currencies' };
}
