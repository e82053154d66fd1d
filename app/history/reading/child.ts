import { serve } from '../../analysis/reader-child.ts';
import { readCosts, readEcbRates } from './lists.ts';
import { readReport } from './report.ts';

const jobs = { report: readReport, costs: readCosts, rates: readEcbRates };
export type Jobs = typeof jobs;

serve(jobs);
