(** * Support vector machines, for a Gram matrix K of n points with labels y *)

Section SVM.
  Variables (n : nat) (K : nat -> nat -> R) (y : nat -> R).

  Definition signed (alpha : nat -> R) (i : nat) : R := alpha i * y i.
  Definition dual_objective (alpha : nat -> R) : R := sum n alpha - form n K (signed alpha) / 2.

  Definition hard_dual_feasible (alpha : nat -> R) : Prop :=
    sum n (signed alpha) = 0 /\ forall i, (i < n)%nat -> 0 <= alpha i.
  Definition soft_dual_feasible (C : R) (alpha : nat -> R) : Prop :=
    sum n (signed alpha) = 0 /\ forall i, (i < n)%nat -> 0 <= alpha i <= C.

  (** The primal is over w = sum of beta_j phi(p_j), so |w|^2 = beta^T K beta and w . phi(p_i) is: *)
  Definition score (beta : nat -> R) (i : nat) : R := sum n (fun j => beta j * K i j).

  Definition hard_primal_feasible (beta : nat -> R) (b : R) : Prop :=
    forall i, (i < n)%nat -> 1 <= y i * (score beta i + b).
  Definition hard_primal_objective (beta : nat -> R) : R := form n K beta / 2.
  Definition soft_primal_objective (C : R) (beta : nat -> R) (b : R) : R :=
    form n K beta / 2 + C * sum n (fun i => Rmax 0 (1 - y i * (score beta i + b))).

  (** alpha maximises the dual, its w with b minimises the primal, and both have this value. *)
  Definition solves_hard_margin (alpha : nat -> R) (b value : R) : Prop :=
    (hard_dual_feasible alpha /\ dual_objective alpha = value) /\
    (hard_primal_feasible (signed alpha) b /\ hard_primal_objective (signed alpha) = value) /\
    (forall other, hard_dual_feasible other -> dual_objective other <= value) /\
    (forall beta b', hard_primal_feasible beta b' -> value <= hard_primal_objective beta).

  Definition solves_soft_margin (C : R) (alpha : nat -> R) (b value : R) : Prop :=
    (soft_dual_feasible C alpha /\ dual_objective alpha = value) /\
    soft_primal_objective C (signed alpha) b = value /\
    (forall other, soft_dual_feasible C other -> dual_objective other <= value) /\
    (forall beta b', value <= soft_primal_objective C beta b').

  (** ** Weak duality, and so a zero gap proves both optimal *)

  Definition cross (u v : nat -> R) : R := sum n (fun i => sum n (fun j => u i * v j * K i j)).

  Lemma cross_score u v : cross u v = sum n (fun i => u i * score v i).
  Proof. apply sum_ext; intros. unfold score. rewrite sum_times. apply sum_ext; intros. ring. Qed.

  Hypothesis K_psd : psd n K.

  Lemma cross_bound u v : 2 * cross u v <= form n K u + form n K v.
  Proof.
    destruct K_psd as [Hsym Hform]. specialize (Hform (fun i => u i - v i)).
    assert (Hswap : cross u v = cross v u).
    { unfold cross. rewrite sum_swap. apply sum_ext; intros i Hi; apply sum_ext; intros j Hj.
      rewrite (Hsym i j Hi Hj). ring. }
    enough (form n K (fun i => u i - v i) + cross u v + cross v u = form n K u + form n K v) by lra.
    unfold form, cross. rewrite !sum_plus. apply sum_ext; intros.
    rewrite !sum_plus. apply sum_ext; intros. ring.
  Qed.

  Lemma lagrangian_bound alpha beta b : sum n (signed alpha) = 0 ->
    dual_objective alpha <= form n K beta / 2 + sum n (fun i => alpha i * (1 - y i * (score beta i + b))).
  Proof.
    intros Hbalance. pose proof (cross_bound (signed alpha) beta). unfold dual_objective.
    enough (E : sum n (fun i => alpha i * (1 - y i * (score beta i + b)))
      + cross (signed alpha) beta + b * sum n (signed alpha) = sum n alpha) by (rewrite Hbalance in E; lra).
    rewrite cross_score, sum_times, !sum_plus. apply sum_ext; intros. unfold signed. ring.
  Qed.

  Lemma hard_weak_duality alpha beta b : hard_dual_feasible alpha -> hard_primal_feasible beta b ->
    dual_objective alpha <= hard_primal_objective beta.
  Proof.
    intros [Hbalance Hbox] Hmargin. eapply Rle_trans; [exact (lagrangian_bound alpha beta b Hbalance)|].
    unfold hard_primal_objective. rewrite <- (Rplus_0_r (form n K beta / 2)) at 2.
    apply Rplus_le_compat_l. rewrite <- (sum_zero n). apply sum_le; intros i Hi.
    rewrite <- (Rmult_0_r (alpha i)). apply Rmult_le_compat_l; [auto | specialize (Hmargin i Hi); lra].
  Qed.

  Lemma soft_weak_duality C alpha beta b : soft_dual_feasible C alpha ->
    dual_objective alpha <= soft_primal_objective C beta b.
  Proof.
    intros [Hbalance Hbox]. eapply Rle_trans; [exact (lagrangian_bound alpha beta b Hbalance)|].
    apply Rplus_le_compat_l. rewrite sum_times. apply sum_le; intros i Hi. destruct (Hbox i Hi).
    eapply Rle_trans; [apply Rmult_le_compat_l; [assumption | apply (Rmax_r 0)]|].
    apply Rmult_le_compat_r; [apply Rmax_l | assumption].
  Qed.

  Variables (alpha scores : nat -> R) (b value : R).
  Hypothesis scores_hold : forall i, (i < n)%nat -> score (signed alpha) i = scores i.
  Let norm := sum n (fun i => signed alpha i * scores i).

  Lemma form_scores : form n K (signed alpha) = norm.
  Proof. etransitivity; [apply cross_score|]. apply sum_ext; intros. now rewrite scores_hold. Qed.

  Lemma hard_zero_gap :
    sum n (signed alpha) = 0 /\ every n (fun i => 0 <= alpha i) /\
    every n (fun i => 1 <= y i * (scores i + b)) /\ sum n alpha - norm / 2 = value /\ norm / 2 = value ->
    solves_hard_margin alpha b value.
  Proof.
    rewrite <- form_scores. intros (Hbalance & Hbox & Hmargin & Hdual & Hprimal).
    assert (D : hard_dual_feasible alpha) by exact (conj Hbalance (every_index _ _ Hbox)).
    assert (P : hard_primal_feasible (signed alpha) b).
    { intros i Hi. rewrite scores_hold by assumption. exact (every_index _ _ Hmargin i Hi). }
    refine (conj (conj D Hdual) (conj (conj P Hprimal) (conj _ _))).
    - intros other Hother. rewrite <- Hprimal. exact (hard_weak_duality _ _ _ Hother P).
    - intros beta b' Hother. rewrite <- Hdual. exact (hard_weak_duality _ _ _ D Hother).
  Qed.

  Lemma soft_zero_gap C :
    sum n (signed alpha) = 0 /\ every n (fun i => 0 <= alpha i <= C) /\ sum n alpha - norm / 2 = value /\
    norm / 2 + C * sum n (fun i => Rmax 0 (1 - y i * (scores i + b))) = value ->
    solves_soft_margin C alpha b value.
  Proof.
    rewrite <- form_scores. intros (Hbalance & Hbox & Hdual & Hprimal).
    assert (D : soft_dual_feasible C alpha) by exact (conj Hbalance (every_index _ _ Hbox)).
    assert (P : soft_primal_objective C (signed alpha) b = value).
    { rewrite <- Hprimal. unfold soft_primal_objective. do 2 f_equal.
      apply sum_ext; intros. now rewrite scores_hold. }
    refine (conj (conj D Hdual) (conj P (conj _ _))).
    - intros other Hother. rewrite <- P. now apply soft_weak_duality.
    - intros beta b'. rewrite <- Hdual. now apply soft_weak_duality.
  Qed.
End SVM.
