(* Written by exactkernel. Check it with coqc. To trust it, read the definitions and the
   statement of each theorem, and see that Print Assumptions lists only the axioms of the real
   numbers. *)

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

(** * Lemmas on sums *)

Lemma sum_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum n f <= sum n g.
Proof. induction n; simpl; intros H; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma sum_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> sum n f = sum n g.
Proof. induction n; simpl; intros H; [reflexivity | f_equal; auto]. Qed.

Lemma sum_plus n f g : sum n f + sum n g = sum n (fun i => f i + g i).
Proof. induction n as [|n IH]; simpl; [|rewrite <- IH]; ring. Qed.

Lemma sum_times n c f : c * sum n f = sum n (fun i => c * f i).
Proof. induction n as [|n IH]; simpl; [|rewrite <- IH]; ring. Qed.

Lemma sum_zero n : sum n (fun _ => 0) = 0.
Proof. induction n; simpl; lra. Qed.

Lemma sum_swap m n (f : nat -> nat -> R) :
  sum m (fun i => sum n (f i)) = sum n (fun j => sum m (fun i => f i j)).
Proof. induction m as [|m IH]; simpl; [now rewrite sum_zero | now rewrite IH, sum_plus]. Qed.

Lemma psd_ext n K L : (forall i j, (i < n)%nat -> (j < n)%nat -> K i j = L i j) -> psd n L -> psd n K.
Proof.
  intros E [Hsym Hform]. split; [intros; rewrite !E; auto|]. intros a.
  replace (form n K a) with (form n L a); [apply Hform|].
  apply sum_ext; intros i Hi; apply sum_ext; intros j Hj. now rewrite E.
Qed.

Lemma psd_plus n K L : psd n K -> psd n L -> psd n (fun i j => K i j + L i j).
Proof.
  intros [SK FK] [SL FL]. split; [intros; f_equal; auto|]. intros a.
  replace (form n _ a) with (form n K a + form n L a); [apply Rplus_le_le_0_compat; auto|].
  unfold form. rewrite sum_plus. apply sum_ext; intros. rewrite sum_plus. apply sum_ext; intros. ring.
Qed.

Lemma psd_constant n d : 0 <= d -> psd n (fun _ _ => d).
Proof.
  intros Hd. split; [reflexivity|]. intros a.
  replace (form n _ a) with (d * (sum n a * sum n a)); [apply Rmult_le_pos; [assumption | apply Rle_0_sqr]|].
  rewrite <- Rmult_assoc, (sum_times n _ a). apply sum_ext; intros i _.
  replace (d * sum n a * a i) with (d * a i * sum n a) by ring.
  rewrite sum_times. apply sum_ext; intros. ring.
Qed.

Lemma psd_rescaled n K f : psd n K -> psd n (fun i j => f i * f j * K i j).
Proof.
  intros [Hsym Hform]. split; [intros i j Hi Hj; rewrite (Hsym i j Hi Hj); ring|]. intros a.
  replace (form n _ a) with (form n K (fun i => a i * f i)); [apply Hform|].
  apply sum_ext; intros; apply sum_ext; intros. ring.
Qed.

Ltac nonnegative :=
  lazymatch goal with
  | |- Forall _ _ => constructor; cbn [fst]; nonnegative
  | |- 0 <= _ ^ 2 => apply pow2_ge_0
  | |- 0 <= _ ^ _ => apply pow_le; nonnegative
  | |- 0 <= _ + _ => apply Rplus_le_le_0_compat; nonnegative
  | |- 0 <= _ * _ => apply Rmult_le_pos; nonnegative
  | |- _ => lra
  end.

(** * A sum of d f(x) f(z), with every weight d >= 0, has positive semidefinite Gram matrices *)

Fixpoint squares {X} (terms : list (R * (X -> R))) (x z : X) : R :=
  match terms with [] => 0 | (d, f) :: rest => f x * f z * d + squares rest x z end.

Lemma psd_squares {X} (terms : list (R * (X -> R))) n p :
  Forall (fun term => 0 <= fst term) terms -> psd n (gram (squares terms) p).
Proof.
  unfold gram. induction 1 as [|[d f] rest Hd _ IH]; simpl; [apply psd_constant; lra|].
  apply psd_plus; [|exact IH]. apply (psd_rescaled n _ (fun i => f (p i))), psd_constant, Hd.
Qed.

Lemma valid_squares {X} (terms : list (R * (X -> R))) (domain : X -> Prop) k :
  Forall (fun term => 0 <= fst term) terms ->
  (forall x z, domain x -> domain z -> k x z = squares terms x z) -> valid_kernel domain k.
Proof.
  intros Hweights E n p Hp. apply psd_ext with (gram (squares terms) p); [|now apply psd_squares].
  intros; apply E; auto.
Qed.

(** * The claim *)

(* k(x,z) = dot(x,z)^2 on R^2 is a valid kernel. *)

Definition point : Type := R * R.

Definition k (x z : point) : R :=
  let '(x1, x2) := x in let '(z1, z2) := z in
  (x1 * z1 + x2 * z2) ^ 2.

Definition domain (x : point) : Prop := True.

Definition features : list (R * (point -> R)) := [
  (1, fun x : point => let '(x1, x2) := x in x1 ^ 2);
  (2, fun x : point => let '(x1, x2) := x in x1 * x2);
  (1, fun x : point => let '(x1, x2) := x in x2 ^ 2)].

Theorem k_is_valid : valid_kernel domain k.
Proof.
  intros. apply (valid_squares features); [unfold features; nonnegative|].
  intros [x1 x2] [z1 z2]; write_out; intros Hx Hz.
  field.
Qed.

Print Assumptions k_is_valid.
