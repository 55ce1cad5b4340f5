import Lean.Replay
/-!
Decides whether compiled modules prove a goal. Of a module that a model wrote, only the declarations are read,
and the kernel checks each again. Its imports, notation, attributes and code are never loaded.
-/
open Lean
namespace Gate

def refuse (reason : String) : IO α := throw (.userError reason)

def words (text : String) : List Name := (text.splitOn " ").filter (· != "") |>.map String.toName

/-- Loads the trusted libraries while the model's text compiles elsewhere, then waits for its files. -/
def start (libraries : String) (withNotation := false) : IO Environment := do
  let imports := (words libraries).toArray.map fun name => ({ module := name } : Import)
  let env ← importModules imports {} (leakEnv := true) (loadExts := withNotation)
  discard (← IO.getStdin).getLine
  return env

def admit (env : Environment) (file : String) : IO Environment := do
  let declared := (← readModuleData file).1.constants
  env.replay (declared.foldl (fun table info => table.insert info.name info) {})

def find? (env : Environment) (name : Name) : Option ConstantInfo := env.toKernelEnv.find? name

def standard : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- Follows the libraries too, since a user's project may hold an unfinished proof. -/
def requireStandard (env : Environment) (root : Name) : IO Unit := do
  let mut reached : Std.HashSet Name := {root}
  let mut queue := #[root]
  let mut next := 0
  let mut others := #[]
  while h : next < queue.size do
    let name := queue[next]
    next := next + 1
    let some info := find? env name | refuse s!"`{name}` is not declared."
    if info matches .axiomInfo _ && !standard.contains name then
      others := others.push (if name == ``sorryAx then "`sorry`" else s!"the axiom `{name}`")
    for used in info.getUsedConstantsAsSet do
      unless reached.contains used do
        reached := reached.insert used
        queue := queue.push used
  unless others.isEmpty do
    refuse s!"`{root}` rests on {", ".intercalate others.toList}. The only axioms allowed are {standard}."

/-- Whether a type is these constants, joined by arrows. -/
def isChain : List Name → Expr → Bool
  | [], _ => false
  | [goal], type => type.consumeMData == .const goal []
  | premise :: rest, type =>
    match type.consumeMData with
    | .forallE _ domain body _ => domain.consumeMData == .const premise [] && isChain rest body
    | _ => false

/-- The harness takes a run as passed only if it exits 0 and its output opens with this line. -/
def conclude (judge : IO String) : IO UInt32 := do
  let (text, status) ← try pure (s!"passed\n{← judge}", 0) catch error => pure (toString error, 1)
  IO.print text
  (← IO.getStdout).flush
  IO.Process.exit status  -- without taking the environment apart first

def main : List String → IO UInt32
  | libraries :: result :: goals :: files => conclude do
    let env ← files.foldlM admit (← start libraries)
    let wanted := s!"`theorem result : {" → ".intercalate ((words goals).map toString)}`"
    let some (.thmInfo info) := find? env result.toName | refuse s!"There is no {wanted}."
    unless info.levelParams.isEmpty && isChain (words goals) info.type do
      refuse s!"It must be exactly {wanted}, but its type is `{info.type}`."
    requireStandard env info.name
    return ""
  | _ => refuse "usage: LIBRARIES THEOREM GOALS FILE..."
