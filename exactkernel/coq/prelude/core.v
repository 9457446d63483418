From Coq Require Import QArith Qreals Reals Lra Lia List.
Import ListNotations.
Open Scope R_scope.

(** * Definitions

    A vector is a function on indices, which count from 0. *)

Fixpoint sum (n : nat) (f : nat -> R) : R :=
  match n with O => 0 | S m => sum m f + f m end.

Definition vector (entries : list R) (i : nat) : R := nth i entries 0.
Definition matrix (rows : list (list R)) (i j : nat) : R := vector (nth i rows []) j.

(** The quadratic form a^T K a. *)
Definition form (n : nat) (K : nat -> nat -> R) (a : nat -> R) : R :=
  sum n (fun i => sum n (fun j => a i * a j * K i j)).

(** The n by n matrix K is symmetric and positive semidefinite. *)
Definition psd (n : nat) (K : nat -> nat -> R) : Prop :=
  (forall i j, (i < n)%nat -> (j < n)%nat -> K i j = K j i) /\ forall a, 0 <= form n K a.

Definition gram {X} (k : X -> X -> R) (p : nat -> X) (i j : nat) : R := k (p i) (p j).

(** Every Gram matrix, of any number of points of the domain, is positive semidefinite. *)
Definition valid_kernel {X} (domain : X -> Prop) (k : X -> X -> R) : Prop :=
  forall n p, (forall i, (i < n)%nat -> domain (p i)) -> psd n (gram k p).

(** Unfolds every definition but the operations of the real numbers. *)
Ltac write_out :=
  cbv - [Rplus Rminus Ropp Rmult Rdiv Rinv pow IZR Rabs Rmin Rmax Rle Rlt Rge Rgt].
