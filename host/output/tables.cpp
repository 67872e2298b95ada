#include "output/tables.hpp"

#include <assay/csv_writer.hpp>
#include <sstream>

namespace assay::host {
namespace {

template <class Visit>
void for_each_score(const std::vector<Standings>& tasks, const Visit& visit) {
  for (const Standings& task : tasks) {
    for (const Standing& standing : task.pipelines) {
      for (std::size_t i = 0; i < standing.scores.size(); ++i)
        visit(task.task->name, standing.pipeline->name, task.task->metrics[i].name(), standing.scores[i]);
    }
  }
}

/// Some of one split's test rows.
struct Piece {
  std::size_t split = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

std::string piece_text(const Piece& piece, const PlannedTask& task, const TaskTrials& trials) {
  const Variable& target = task.frame.target.variable();
  std::ostringstream text;
  CsvWriter csv(text);
  for (std::size_t i = piece.begin; i < piece.end; ++i) {
    const Row row = (*task.splits)[piece.split].test[i];
    csv.number(static_cast<double>(task.row_number(row)));
    csv.number(static_cast<double>(piece.split + 1));
    csv.cell(task.frame.target[row], target);
    for (const std::vector<TrialResult>& pipeline : trials) {
      if (pipeline[0].status != Status::ok) continue;
      const Predictions& predictions = pipeline[piece.split].predictions;
      csv.cell(predictions.values[i], target);
      if (predictions.class_count == 2) csv.number(predictions.probabilities_of(i)[task.frame.positive]);
    }
    csv.end_row();
  }
  return std::move(text).str();
}

}  // namespace

void write_summary(const std::vector<Standings>& tasks, std::ostream& out) {
  CsvWriter csv(out);
  csv.row({"task", "pipeline", "metric", "mean", "low", "high"});
  for_each_score(
      tasks, [&](const std::string& task, const std::string& pipeline, const std::string& metric, const Score& score) {
        csv.row({task, pipeline, metric, score.interval.mean, score.interval.low, score.interval.high});
      });
}

void write_scores(const std::vector<Standings>& tasks, std::ostream& out) {
  CsvWriter csv(out);
  csv.row({"task", "pipeline", "split", "metric", "value"});
  for_each_score(
      tasks, [&](const std::string& task, const std::string& pipeline, const std::string& metric, const Score& score) {
        for (std::size_t split = 0; split < score.splits.size(); ++split)
          csv.row({task, pipeline, split + 1, metric, score.splits[split]});
      });
}

void write_predictions(const Standings& standings, const TaskTrials& trials, std::ostream& out,
                       const Context& context) {
  const PlannedTask& task = *standings.task;
  Value::List header{"row", "split", "actual"};
  for (const Standing& standing : standings.pipelines) {
    if (!standing.is_ok()) continue;
    header.emplace_back(standing.pipeline->name);
    if (task.frame.class_count() == 2)
      header.emplace_back(standing.pipeline->name + " p(" + task.frame.target.variable().levels[task.frame.positive] +
                          ")");
  }
  CsvWriter(out).row(header);
  const std::size_t piece_rows = 100'000 / header.size() + 1;
  std::vector<Piece> pieces;
  for (std::size_t split = 0; split < task.splits->size(); ++split) {
    const std::size_t rows = (*task.splits)[split].test.size();
    for (std::size_t begin = 0; begin < rows; begin += piece_rows)
      pieces.push_back({split, begin, std::min(rows, begin + piece_rows)});
  }
  constexpr std::size_t at_once = 16;
  for (std::size_t first = 0; first < pieces.size(); first += at_once) {
    std::vector<std::string> texts(std::min(at_once, pieces.size() - first));
    context.parallel_for(texts.size(), [&](std::size_t i) { texts[i] = piece_text(pieces[first + i], task, trials); });
    for (const std::string& text : texts) out << text;
  }
}

}  // namespace assay::host
