import { z } from 'zod';
import { AppError } from '../contract/errors.ts';
import { issuesInFull } from '../contract/validation.ts';
import { findMarketplace } from '../marketplaces/marketplaces.ts';
import type { Context } from './context.ts';
import * as inputs from './inputs.ts';

export interface SellerOperation {
  description: string;
  input: z.ZodObject;
  run(input: unknown, context: Context): Promise<object>;
}

export function parseInput<I extends z.ZodObject>(schema: I, input: unknown): z.output<I> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new AppError('invalid', issuesInFull(parsed.error));
}

export function descriptionOf(field: z.ZodType): string | undefined {
  return field.description ?? (field instanceof z.ZodOptional ? descriptionOf(field.unwrap() as z.ZodType) : undefined);
}

/** A bare country is left for the file to settle, unless the store's accounts give it another meaning. */
function withAccounts<T extends { marketplace?: unknown }>(input: T, { accounts }: Context): T {
  if (typeof input.marketplace !== 'string') return input;
  const ours = findMarketplace(input.marketplace, accounts);
  return ours && ours !== findMarketplace(input.marketplace) ? { ...input, marketplace: ours.code } : input;
}

/** The function is loaded when it is first run, so that the server and the CLI can list operations cheaply. */
function declare<I extends z.ZodObject>(
  description: string,
  input: I,
  load: () => Promise<(input: z.output<I>, context: Context) => Promise<object>>,
): SellerOperation {
  return {
    description,
    input,
    run: async (given, context) => (await load())(withAccounts(parseInput(input, given), context), context),
  };
}

/** Each is a Python function in a task's scripts, and a command under `shopmux analyze`. */
export const sellerOperations = {
  describeFile: declare(
    'What a file is, with its period, marketplaces, currencies and campaigns.',
    inputs.DescribeFile,
    async () => (await import('./describe.ts')).describeFile,
  ),
  auditAds: declare(
    'Audit a bulk export or an ad report, and propose bids, negatives and promotions.',
    inputs.AuditAds,
    async () => (await import('./ads/audit.ts')).auditAds,
  ),
  summarizeSales: declare(
    'Sales, units and orders per currency, day and product, without cancelled orders.',
    inputs.SummarizeSales,
    async () => (await import('./sales.ts')).summarizeSales,
  ),
  reconcile: declare(
    'Reconcile a settlement or a transaction report to its own totals.',
    inputs.Reconcile,
    async () => (await import('./reconcile.ts')).reconcile,
  ),
  planRestock: declare(
    'How much of each SKU to order, from a stock report, sales and lead time.',
    inputs.PlanRestock,
    async () => (await import('./restock.ts')).planRestock,
  ),
  writeBulkSheet: declare(
    'Write a Sponsored Products bulk sheet of exactly these rows, or refuse with reasons.',
    inputs.WriteBulkSheet,
    async () => (await import('./uploads/uploads.ts')).writerOf('bulkSheet'),
  ),
  writePriceQuantity: declare(
    'Write a price-and-quantity file of exactly these rows, or refuse with reasons.',
    inputs.WritePriceQuantity,
    async () => (await import('./uploads/uploads.ts')).writerOf('prices'),
  ),
  writeListingFile: declare(
    'Fill a listing template with exactly these rows, as tab-separated text.',
    inputs.WriteListingFile,
    async () => (await import('./uploads/uploads.ts')).writeListingFile,
  ),
  checkUpload: declare(
    'Validate a bulk sheet or a price-and-quantity file that was made elsewhere.',
    inputs.CheckUpload,
    async () => (await import('./uploads/uploads.ts')).checkUpload,
  ),
  readProcessingReport: declare(
    'What an upload’s result file says was accepted and rejected, and why.',
    inputs.ReadProcessingReport,
    async () => (await import('./uploads/processing.ts')).readProcessingReport,
  ),
  writeReport: declare(
    'Write a report to forward, from Markdown with charts.',
    inputs.WriteReport,
    async () => (await import('./reports/report.ts')).writeReport,
  ),
  writeInvoice: declare(
    'Write a tax invoice as PDF, working out the tax.',
    inputs.WriteInvoice,
    async () => (await import('./reports/invoice.ts')).writeInvoice,
  ),
} satisfies Record<string, SellerOperation>;
