import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Caveat = Schemas["Caveat"];
export type Change = Schemas["Change"];
export type Coverage = Schemas["Coverage"];
export type Details = Schemas["Details"];
export type Diff = Schemas["Diff"];
export type Edge = Schemas["Edge"];
export type EventPage = Schemas["EventPage"];
export type FeedEvent = Schemas["FeedEvent"];
export type Found = Schemas["Found"];
export type Graph = Schemas["Graph"];
export type Hit = Schemas["Hit"];
export type Impact = Schemas["Impact"];
export type Labelled = Schemas["Labelled"];
export type Link = Schemas["Link"];
export type Node = Schemas["Node"];
export type Overview = Schemas["Overview"];
export type Period = Schemas["Period"];
export type Problem = Schemas["ProblemDetails"];
export type Report = Schemas["Report"];
export type SetLabels = Schemas["SetLabels"];
export type Status = Schemas["Status"];
export type Tally = Schemas["Tally"];

export type Answer = Pick<Graph, "at" | "coverage" | "warnings">;
export type Evidence = Edge["evidence"][number];
export type NodeType = Node["type"];

export type BrokerSpan = Schemas["BrokerSpan"];
export type ClusterTimeline = Schemas["ClusterTimeline"];
export type CoverageReport = Schemas["CoverageReport"];
export type Forgotten = Schemas["Forgotten"];
export type Gate = Schemas["Gate"];
export type GateCheck = Schemas["GateCheck"];
export type Retirement = Schemas["Retirement"];

export type FlinkEdge = Schemas["FlinkEdge"];
export type FlinkJobs = Schemas["FlinkJobs"];
export type FlinkOperator = Schemas["FlinkOperator"];
export type HotKeys = Schemas["HotKeys"];
export type OperatorGraph = Schemas["OperatorGraph"];
export type SlowOperators = Schemas["SlowOperators"];
export type TraceEvent = Schemas["TraceEvent"];
export type TraceEvents = Schemas["TraceEvents"];
export type TraceWalk = Schemas["TraceWalk"];
export type WindowContents = Schemas["WindowContents"];
