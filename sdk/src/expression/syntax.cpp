#include "expression/syntax.hpp"

#include <fmt/format.h>

#include <assay/error.hpp>
#include <assay/text.hpp>
#include <tao/pegtl.hpp>
#include <tao/pegtl/contrib/limit_depth.hpp>
#include <tao/pegtl/contrib/parse_tree.hpp>

#include "expression/operations.hpp"

namespace assay::operations {
namespace {

constexpr std::size_t longest_text = 100'000;

struct Mistake {
  std::size_t place;
  std::string what;
};

namespace grammar {

using namespace tao::pegtl;

enum class Lack : std::uint8_t { value, closing, opening, quote, missing, end };

template <Lack lack>
struct Fail {
  using rule_t = Fail;
  using subs_t = empty_list;

  template <class Input>
  static bool match(Input& in) {
    constexpr std::array wanted{"a column, a number or a 'text'",
                                "a closing bracket",
                                "a list in brackets",
                                "a closing quote",
                                "`missing`",
                                "an operator; a name with spaces or signs needs double quotes"};
    throw Mistake{in.byte(), std::string("expected ") + wanted.at(static_cast<std::size_t>(lack))};
  }
};

template <class Rule, Lack lack>
using Need = sor<Rule, Fail<lack>>;
/// A formula that is pasted from a page or a document often has no-break spaces.
struct Blank : sor<space, utf8::one<U'\u00A0', U'\u202F'>> {};
template <class Rule>
using Token = seq<Rule, star<Blank>>;
template <char sign>
using Sign = Token<one<sign>>;

struct Letter : sor<identifier_first, seq<not_at<Blank>, not_range<0, 0x7F>>> {};
struct Inner : sor<Letter, digit, one<'.'>> {};
template <char... letters>
using Keyword = seq<istring<letters...>, not_at<Inner>>;
template <char mark>
using Quoted = seq<one<mark>, star<sor<two<mark>, not_one<mark>>>, Need<one<mark>, Lack::quote>>;

struct Disjunction;
struct Word : seq<Letter, star<Inner>> {};
struct Number : seq<sor<seq<plus<digit>, opt<one<'.'>, star<digit>>>, seq<one<'.'>, plus<digit>>>,
                    opt<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>>> {};
struct Text : Quoted<'\''> {};
struct QuotedName : Quoted<'"'> {};
struct Arguments : seq<Sign<'('>, list<Disjunction, Sign<','>>, Need<one<')'>, Lack::closing>> {};
struct Call : seq<Token<Word>, Arguments> {};
struct Bracketed : seq<Sign<'('>, Disjunction, Need<one<')'>, Lack::closing>> {};
struct Atom : Token<sor<Number, Text, QuotedName, Bracketed, Call, Word, Fail<Lack::value>>> {};

template <class Rule>
struct Operator : Rule {};
struct Signed;
struct Power : seq<Atom, opt<Token<Operator<one<'^'>>>, Signed>> {};
struct Negative : seq<Sign<'-'>, Signed> {};
struct Signed : sor<Negative, seq<opt<Sign<'+'>>, Power>> {};
struct Product : list<Signed, Token<Operator<one<'*', '/'>>>> {};
struct Sum : list<Product, Token<Operator<one<'+', '-'>>>> {};

struct Not : Keyword<'n', 'o', 't'> {};
struct Comparator
    : sor<string<'<', '='>, string<'>', '='>, string<'<', '>'>, string<'!', '='>, two<'='>, one<'<', '>', '='>> {};
struct Membership : seq<opt<Token<Not>>, Token<Keyword<'i', 'n'>>, Token<Need<Arguments, Lack::opening>>> {};
struct Absence
    : seq<Token<Keyword<'i', 's'>>, opt<Token<Not>>,
          Token<Need<sor<Keyword<'m', 'i', 's', 's', 'i', 'n', 'g'>, Keyword<'n', 'u', 'l', 'l'>>, Lack::missing>>> {};
struct Comparison : seq<Sum, opt<sor<seq<Token<Operator<Comparator>>, Sum>, Membership, Absence>>> {};
struct Statement;
struct Negation : seq<Token<Not>, Statement> {};
struct Statement : sor<Negation, Comparison> {};
struct Conjunction : list<Statement, Token<Operator<Keyword<'a', 'n', 'd'>>>> {};
struct Disjunction : list<Conjunction, Token<Operator<Keyword<'o', 'r'>>>> {};
struct Whole : seq<star<Blank>, Disjunction, Need<eof, Lack::end>> {};

/// Every way into a deeper level passes one of these two.
template <class Rule>
struct Limit : nothing<Rule> {};
template <>
struct Limit<Signed> : limit_depth<deepest_expression> {};
template <>
struct Limit<Statement> : limit_depth<deepest_expression> {};

template <class Rule>
struct Kept
    : parse_tree::selector<Rule,
                           parse_tree::store_content::on<Word, Number, Text, QuotedName, Call, Negative, Negation, Not,
                                                         Membership, Absence>,
                           parse_tree::fold_one::on<Power, Product, Sum, Comparison, Conjunction, Disjunction>> {};
template <class Rule>
struct Kept<Operator<Rule>> : parse_tree::store_content {};

}  // namespace grammar

using Node = tao::pegtl::parse_tree::node;

std::string unquoted(std::string_view text) {
  std::string inner;
  for (std::size_t i = 1; i + 1 < text.size(); i += text[i] == text[0] ? 2 : 1) inner += text[i];
  return inner;
}

Operation operation_of(const Node& sign) {
  const std::string name = normalized(sign.string(), true);
  if (name == "<>") return Operation::unequal;
  return name == "==" ? Operation::equal : named(name).value();
}

Phrase around(Operation operation, std::size_t place, Phrase first) {
  Phrase outer{operation, place};
  outer.parts.push_back(std::move(first));
  return outer;
}

Phrase phrase_of(const Node& node);

/// `x not in (1, 2)` or `x is not missing`.
Phrase with_suffix(Phrase subject, const Node& suffix) {
  const std::size_t place = suffix.begin().byte;
  Phrase test =
      around(suffix.is_type<grammar::Absence>() ? Operation::is_missing : Operation::among, place, std::move(subject));
  bool is_negated = false;
  for (const auto& child : suffix.children) {
    if (child->is_type<grammar::Not>())
      is_negated = true;
    else
      test.parts.push_back(phrase_of(*child));
  }
  if (is_negated) return around(Operation::negation, place, std::move(test));
  return test;
}

/// Operands with operators between them, from the left.
Phrase chain_of(const Node& node) {
  Phrase whole = phrase_of(*node.children[0]);
  if (node.children.size() == 2) return with_suffix(std::move(whole), *node.children[1]);
  std::size_t depth = 0;
  for (std::size_t i = 1; i < node.children.size(); i += 2) {
    const Operation operation = operation_of(*node.children[i]);
    const std::size_t place = node.children[i]->begin().byte;
    if (i == 1 || whole.operation != operation || syntax_of(operation).most != many) {
      if (++depth > deepest_expression) throw Mistake{place, "it has too many operations in a row"};
      whole = around(operation, place, std::move(whole));
    }
    whole.parts.push_back(phrase_of(*node.children[i + 1]));
  }
  return whole;
}

Phrase phrase_of(const Node& node) {
  const std::size_t place = node.begin().byte;
  if (node.is_type<grammar::Word>()) return {Operation::column, place, node.string()};
  if (node.is_type<grammar::QuotedName>()) return {Operation::column, place, unquoted(node.string_view())};
  if (node.is_type<grammar::Number>()) return {Operation::number, place, node.string()};
  if (node.is_type<grammar::Text>()) return {Operation::text, place, unquoted(node.string_view())};
  if (node.is_type<grammar::Negative>()) return around(Operation::negate, place, phrase_of(*node.children[0]));
  if (node.is_type<grammar::Negation>()) return around(Operation::negation, place, phrase_of(*node.children[1]));
  if (!node.is_type<grammar::Call>()) return chain_of(node);
  Phrase call{Operation::opaque, place, node.children[0]->string()};
  for (const auto& argument : std::span(node.children).subspan(1)) call.parts.push_back(phrase_of(*argument));
  return call;
}

}  // namespace

void fail_at(std::string_view text, std::size_t place, const std::string& what) {
  constexpr std::size_t longest_quote = 200;
  const std::string where =
      place == text.size() ? "the end" : fmt::format("character {}", display_width(text.substr(0, place)) + 1);
  throw Error(fmt::format("at {} of `{}`: {}", where, printable(text.substr(0, longest_quote)), what));
}

Phrase parse_phrase(std::string_view text) try {
  if (text.size() > longest_text) throw Mistake{longest_text, "that is the limit of an expression's length"};
  if (valid_utf8_length(text) < text.size()) throw Mistake{valid_utf8_length(text), "it is not UTF-8 text"};
  tao::pegtl::memory_input input(text.data(), text.size(), "");
  return phrase_of(
      *tao::pegtl::parse_tree::parse<grammar::Whole, grammar::Kept, grammar::Limit>(input)->children.at(0));
} catch (const Mistake& mistake) {
  fail_at(text, mistake.place, mistake.what);
} catch (const tao::pegtl::parse_error& error) {
  fail_at(text, error.positions().front().byte, "it is nested too deeply");
}

}  // namespace assay::operations
