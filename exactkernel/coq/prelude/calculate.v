(** * Calculating with given numbers *)

Fixpoint every (n : nat) (P : nat -> Prop) : Prop :=
  match n with O => True | S m => every m P /\ P m end.

Lemma every_index n P : every n P -> forall i, (i < n)%nat -> P i.
Proof.
  induction n as [|n IH]; intros H i Hi; [lia|]. destruct H as [Hbelow Hlast].
  destruct (Nat.eq_dec i n) as [->|]; [assumption | apply IH; [assumption | lia]].
Qed.

Lemma every_step n P : every n P -> P n -> every (S n) P.
Proof. now split. Qed.

Lemma every_pair n (P : nat -> nat -> Prop) :
  every n (fun i => every n (P i)) -> forall i j, (i < n)%nat -> (j < n)%nat -> P i j.
Proof. intros H i j Hi. apply (every_index n (P i)). exact (every_index _ _ H i Hi). Qed.

Inductive numeral : Set :=
  | Whole (m : Z) | Plus (s t : numeral) | Minus (s t : numeral) | Times (s t : numeral)
  | Over (s t : numeral) | Least (s t : numeral) | Most (s t : numeral)
  | Negated (s : numeral) | Size (s : numeral) | Power (s : numeral) (m : nat).

Fixpoint in_R (e : numeral) : R :=
  match e with
  | Whole m => IZR m
  | Plus s t => in_R s + in_R t | Minus s t => in_R s - in_R t
  | Times s t => in_R s * in_R t | Over s t => in_R s / in_R t
  | Least s t => Rmin (in_R s) (in_R t) | Most s t => Rmax (in_R s) (in_R t)
  | Negated s => - in_R s | Size s => Rabs (in_R s) | Power s m => in_R s ^ m
  end.

Definition if_le (s t u v : Q) : Q := if Qlt_le_dec t s then v else u.

Fixpoint in_Q (e : numeral) : Q :=
  match e with
  | Whole m => inject_Z m
  | Plus s t => Qred (in_Q s + in_Q t) | Minus s t => Qred (in_Q s - in_Q t)
  | Times s t => in_Q s * in_Q t | Over s t => in_Q s / in_Q t
  | Least s t => let u := in_Q s in let v := in_Q t in if_le u v u v
  | Most s t => let u := in_Q s in let v := in_Q t in if_le u v v u
  | Negated s => - in_Q s | Size s => let u := in_Q s in if_le 0 u u (- u)
  | Power s m => let u := in_Q s in Nat.iter m (Qmult u) 1
  end%Q.

Lemma Q2R_whole m : Q2R (inject_Z m) = IZR m.
Proof. unfold Q2R; simpl. lra. Qed.

Lemma Q2R_over s t : Q2R (s / t) = Q2R s / Q2R t.
Proof.
  destruct (Qeq_dec t 0) as [E|]; [|now apply Q2R_div].
  rewrite (Qeq_eqR _ _ E), (Qeq_eqR (s / t) 0) by (rewrite E; apply Qmult_0_r).
  rewrite (Q2R_whole 0 : Q2R 0 = 0). unfold Rdiv. rewrite Rinv_0. ring.
Qed.

Lemma Q2R_if_le s t u v : Q2R (if_le s t u v) = if Rle_dec (Q2R s) (Q2R t) then Q2R u else Q2R v.
Proof.
  unfold if_le. destruct Qlt_le_dec as [H|H]; [apply Qlt_Rlt in H | apply Qle_Rle in H];
    destruct Rle_dec; lra.
Qed.

Lemma in_R_is_in_Q e : in_R e = Q2R (in_Q e).
Proof.
  induction e; cbn [in_R in_Q]; rewrite ?IHe, ?IHe1, ?IHe2, ?(Qeq_eqR _ _ (Qred_correct _)), ?Q2R_if_le;
    auto using eq_sym, Q2R_whole, Q2R_plus, Q2R_minus, Q2R_mult, Q2R_over, Q2R_opp.
  - rewrite Q2R_opp, (Q2R_whole 0 : Q2R 0 = 0). unfold Rabs. destruct Rcase_abs, Rle_dec; lra.
  - induction m as [|m IH]; simpl; [now rewrite (Q2R_whole 1 : Q2R 1 = 1) | now rewrite Q2R_mult, IH].
Qed.

Lemma by_equal s t : Qeq_bool (in_Q s) (in_Q t) = true -> in_R s = in_R t.
Proof. rewrite !in_R_is_in_Q, Qeq_bool_iff. apply Qeq_eqR. Qed.

Lemma by_unequal s t : Qeq_bool (in_Q s) (in_Q t) = false -> in_R s <> in_R t.
Proof. rewrite !in_R_is_in_Q. intros H E. exact (Qeq_bool_neq _ _ H (eqR_Qeq _ _ E)). Qed.

Lemma by_at_most s t : Qle_bool (in_Q s) (in_Q t) = true -> in_R s <= in_R t.
Proof. rewrite !in_R_is_in_Q, Qle_bool_iff. apply Qle_Rle. Qed.

Lemma by_greater s t : Qle_bool (in_Q s) (in_Q t) = false -> ~ in_R s <= in_R t.
Proof. rewrite !in_R_is_in_Q. intros H E. apply Rle_Qle, Qle_bool_iff in E. congruence. Qed.

Ltac numeral_of r :=
  let both node s t := (let s := numeral_of s in let t := numeral_of t in uconstr:(node s t)) in
  lazymatch r with
  | IZR ?m => uconstr:(Whole m)
  | ?s + ?t => both Plus s t | ?s - ?t => both Minus s t
  | ?s * ?t => both Times s t | ?s / ?t => both Over s t
  | Rmin ?s ?t => both Least s t | Rmax ?s ?t => both Most s t
  | - ?s => let s := numeral_of s in uconstr:(Negated s)
  | Rabs ?s => let s := numeral_of s in uconstr:(Size s)
  | ?s ^ ?m => let s := numeral_of s in uconstr:(Power s m)
  end.

Ltac in_rationals :=
  let use lemma s t := (
    let s := numeral_of s in let t := numeral_of t in refine (lemma s t _); vm_compute; reflexivity) in
  lazymatch goal with
  | |- ?s = ?t => use by_equal s t
  | |- ?s = ?t -> False => use by_unequal s t
  | |- ?s <= ?t => use by_at_most s t
  | |- ?s <= ?t -> False => use by_greater s t
  end.

Ltac in_reals :=
  repeat match goal with
  | |- context [Rmax ?s ?t] => first [rewrite (Rmax_left s t) by lra | rewrite (Rmax_right s t) by lra]
  end; lra.

Ltac each_part :=
  lazymatch goal with
  | |- True => exact I
  | |- _ /\ _ => split; each_part
  | |- exists _, _ => eexists; reflexivity
  | |- _ => first [in_rationals | in_reals]
  end.

(** Splitting before writing out keeps each goal small. *)
Ltac calculate :=
  lazymatch goal with
  | |- every O _ => exact I
  | |- every _ _ => apply every_step; cbv beta; calculate
  | |- _ /\ _ => split; calculate
  | |- _ => write_out; each_part
  end.
