// The data that the host embeds in the page. A number that is undefined or infinite arrives as null.

type Cell = string | number | null;
type Child = Node | string | null | undefined | false | Child[];

interface Pipeline {
  name: string;
  steps: Record<string, object>[];
  status: string;
  error: string | null;
  length: number | null;
  fit_seconds: number;
  predict_seconds: number;
  metrics: Record<string, {mean: number; interval: number[]; lower_is_better: boolean}>;
  family?: string;
  each?: Record<string, string>;
}

interface Task {
  name: string;
  target: string;
  rows: number;
  classes: string[];
  positive: string | null;
  best: string | null;
  verdict: string[];
  notices: string[];
  stand_ins: string[][];
  pipelines: Pipeline[];
  comparisons: {a: string; b: string; metric: string; difference: number; interval: number[]; p_adjusted: number}[];
}

interface Contest {
  family?: string;
  position?: string;
  ranks: {name: string; mean_rank: number; mean: number}[];
  friedman: {p: number};

  comparisons: {a: string; b: string; wins: number; ties: number; losses: number; p_adjusted: number}[];
  verdict: string;
  each?: Contest[];
}

interface Link {
  from: string;
  to: string;
  strength: number;
  pipeline: string;
}
interface Histogram {
  low: number;
  high: number;
  rows: number[];
}
interface Summary {
  chart: {kind: string; y: string; first: number; logX: boolean};
  title: string;
  header: string[];
  rows: Cell[][];
}
interface Disagreement {
  where: string;
  rows: number;
  differing: number;
  right: number[];
}
interface TreeNode {
  parent: number | null;
  test: string;
  rule: string;
  answer: string;
  rows: number;
  classes: number[];
  leaves: number;
}
interface Rule {
  when: string;
  then: string;
  rows: number;
  precision: number;
  completeness: number;
  lift: number;
  p: number;
  weight: number;
}
interface Term {
  name: string;
  values: number[];
  baseline: boolean;
  intervals?: number[][];
  range?: (number | null)[];
}
interface Effect {
  name: string;
  slope: boolean;
  pair: boolean;
  terms: Term[];
}

interface Model {
  form: string;
  size?: number;
  hidden?: number;
  notes: string[];
  summaries: Summary[];
  text?: string;
  nodes?: TreeNode[];
  rules?: Rule[];
  way?: string;
  otherwise?: string;
  meaning?: string;
  outputs?: {name: string; scores: boolean}[];
  intercept?: Term;
  effects?: Effect[];
}

interface View {
  name: string;
  importance: Record<string, number[]>;
  confusion?: number[][];
  curves?: {class: number; share: number; roc: number[][]; calibration: number[][]}[];
  residuals?: Histogram;
  points?: number[][];
  model?: Model;
  firmness?: {rows: Cell[][]; hidden: number};
  cuts?: Record<string, number[]>;
  line?: {input: string; fitted: number[][]; points: number[][]};
}

interface Details {
  tested: number;
  curveRows: number;
  comparedRows: number;
  points: boolean;
  read: string;
  inputs: number;
  columns: Cell[][];
  histograms: Record<string, Histogram>;
  pairs: {a: string; b: string; all: Disagreement; spots?: Disagreement[]}[];
  pipelines: View[];
}

interface PageData {
  results: {tasks: Task[]; across_tasks?: Contest; links?: Link[]};
  details: (Details | null)[];
  experiment: string;
  omitted: string[];
}

interface Series {
  name: string;
  colour: string;
  /** A bar is [from, height, to]; a tick is [x]. */
  points: number[][];
  kind: "line" | "dots" | "bars" | "ticks" | "guide";
  labels?: string[];
  hollow?: boolean;
}

interface Plot {
  title: string;
  x: string;
  y: string;
  series: Series[];
  logX?: boolean;
  note?: string;
}
interface Mark {
  name: string;
  colour: string;
  value: number;
  low?: number;
  high?: number;
}
interface RowPlot {
  title: string;
  x: string;
  rows: {label: string; marks: Mark[]}[];
  guide?: number;
  logX?: boolean;
  note?: string;
}
